(* pacproof certificate, version 1 *)
(* The laws of indicators, sums and expectations, by which terms are brought to their normal form. *)
Require Export Spaces Algebra List.
Require Import Classical Lia Psatz.

(** Events *)

Lemma Ind_cases (P : Prop) : P /\ Ind P = 1 \/ ~ P /\ Ind P = 0.
Proof. unfold Ind. destruct ClassicalDedekindReals.sig_not_dec; tauto. Qed.

Lemma Ind_true (P : Prop) : P -> Ind P = 1.
Proof. pose proof (Ind_cases P). tauto. Qed.

Lemma Ind_false (P : Prop) : ~ P -> Ind P = 0.
Proof. pose proof (Ind_cases P). tauto. Qed.

Lemma Ind_iff {P Q : Prop} : P <-> Q -> Ind P = Ind Q.
Proof. intros. destruct (Ind_cases Q) as [[? ->]|[? ->]]; [apply Ind_true|apply Ind_false]; tauto. Qed.

Lemma Ind_and (P Q : Prop) : Ind P * Ind Q = Ind (P /\ Q).
Proof.
  destruct (Ind_cases P) as [[? ->]|[? ->]].
  - rewrite Rmult_1_l. apply Ind_iff. tauto.
  - rewrite Rmult_0_l, Ind_false; tauto.
Qed.

Definition share (x : R) : Prop := 0 <= x <= 1.

Lemma Ind_share (P : Prop) : share (Ind P).
Proof. unfold share. destruct (Ind_cases P) as [[_ ->]|[_ ->]]; lra. Qed.

(* By this, an event that is no comparison becomes one. *)
Definition truth (P : Prop) : R := Ind P.

Lemma truth_iff {P Q : Prop} : P <-> Q -> P <-> 0 < truth Q.
Proof. unfold truth. destruct (Ind_cases Q) as [[? ->]|[? ->]]; intuition lra. Qed.

Lemma truth_equal {P Q : Prop} : P <-> 0 < truth Q -> truth P = truth Q.
Proof. intros. apply Ind_iff. pose proof (truth_iff (iff_refl Q)). tauto. Qed.

Lemma equal_iff {P Q : Prop} : P = Q -> P <-> Q.
Proof. now intros ->. Qed.

Section Connectives.
Context {A B C D : Prop}.
Lemma both : A <-> C -> B <-> D -> A /\ B <-> C /\ D. Proof. tauto. Qed.
Lemma either : A <-> C -> B <-> D -> A \/ B <-> C \/ D. Proof. tauto. Qed.
Lemma implies : ~ A <-> C -> B <-> D -> (A -> B) <-> C \/ D. Proof. tauto. Qed.
Lemma not_both : ~ A <-> C -> ~ B <-> D -> ~ (A /\ B) <-> C \/ D. Proof. tauto. Qed.
Lemma not_either : ~ A <-> C -> ~ B <-> D -> ~ (A \/ B) <-> C /\ D. Proof. tauto. Qed.
Lemma not_implies : A <-> C -> ~ B <-> D -> ~ (A -> B) <-> C /\ D. Proof. tauto. Qed.
Lemma not_not : A <-> C -> ~ ~ A <-> C. Proof. tauto. Qed.
Lemma not_by : A <-> B -> ~ B <-> C -> ~ A <-> C. Proof. tauto. Qed.
End Connectives.

Section Comparisons.
Context {a b p : R}.
Lemma lt_sign : b - a = p -> a < b <-> 0 < p. Proof. lra. Qed.
Lemma le_sign : b - a = p -> a <= b <-> 0 <= p. Proof. lra. Qed.
Lemma eq_sign : b - a = p \/ a - b = p -> a = b <-> p = 0. Proof. lra. Qed.
Lemma neq_sign : b - a = p \/ a - b = p -> a <> b <-> p <> 0. Proof. lra. Qed.
Lemma not_lt_sign : a - b = p -> ~ a < b <-> 0 <= p. Proof. lra. Qed.
Lemma not_le_sign : a - b = p -> ~ a <= b <-> 0 < p. Proof. lra. Qed.
Lemma not_eq_sign : b - a = p \/ a - b = p -> ~ a = b <-> p <> 0. Proof. lra. Qed.
Lemma not_neq_sign : b - a = p \/ a - b = p -> ~ a <> b <-> p = 0. Proof. lra. Qed.
End Comparisons.

(** Functions *)

Lemma min_by_max a b : Rmin a b = - Rmax (- a) (- b).
Proof. unfold Rmin, Rmax. repeat destruct Rle_dec; lra. Qed.

Lemma abs_by_max a : Rabs a = Rmax a (- a).
Proof. unfold Rabs, Rmax. destruct Rcase_abs, Rle_dec; lra. Qed.

Lemma power_natural a n : power a (IZR (Z.of_nat n)) = a ^ n.
Proof. now rewrite power_whole, pow_powerRZ. Qed.

(** Whole numbers and indices *)

Lemma whole_opp {a} : whole a -> whole (- a).
Proof. intros [n ->]. rewrite <- opp_IZR. apply whole_number. Qed.

Lemma whole_sub {a b} : whole a -> whole b -> whole (a - b).
Proof. intros A B. apply (whole_add A (whole_opp B)). Qed.

Lemma whole_pow n {a} : whole a -> whole (a ^ n).
Proof. intros [k ->]. rewrite pow_IZR. apply whole_number. Qed.

Lemma whole_max {a b} : whole a -> whole b -> whole (Rmax a b).
Proof. now apply Rmax_case. Qed.

Lemma whole_min {a b} : whole a -> whole b -> whole (Rmin a b).
Proof. now apply Rmin_case. Qed.

Lemma whole_abs {a} : whole a -> whole (Rabs a).
Proof. intros [n ->]. rewrite <- abs_IZR. apply whole_number. Qed.

Lemma whole_Ind P : whole (Ind P).
Proof. destruct (Ind_cases P) as [[_ ->]|[_ ->]]; apply whole_number. Qed.

Lemma whole_INR k : whole (INR k).
Proof. rewrite INR_IZR_INZ. apply whole_number. Qed.

Lemma natural {n} : whole n -> 0 <= n -> exists k, n = INR k.
Proof. intros [z ->] Z%le_IZR. exists (Z.to_nat z). now rewrite INR_IZR_INZ, Z2Nat.id. Qed.

Lemma among_last {n} : whole n -> 1 <= n -> among n 1 n.
Proof. split; [easy|lra]. Qed.

Lemma All_none P : All 0 P <-> True.
Proof. split; [easy|]. intros _ i [_ ?]. lra. Qed.

Lemma All_last {r n} P : among r 1 n -> All r P <-> All (r - 1) P /\ P r.
Proof.
  intros [W range]. split.
  - intros H. split; [intros i [? ?]|]; apply H; split; auto; lra.
  - intros [H last] i [I ?]. destruct (whole_apart W I); [now replace i with r by lra|apply H; split; auto; lra].
Qed.

Lemma All_iff {n} (P Q : R -> Prop) : (forall i, among i 1 n -> P i <-> Q i) -> All n P <-> All n Q.
Proof. intros H. split; intros A i I; apply (H i I), A, I. Qed.

(** Sums *)

Lemma Total_first k f : Total (INR k) f = first k f.
Proof. unfold Total. now rewrite Int_part_INR, Nat2Z.id. Qed.

(* A sum is built from nothing, one term at a time. *)
Lemma Total_induction n (P : ((R -> R) -> R) -> Prop) :
  P (fun _ => 0) -> (forall L i, among i 1 n -> P L -> P (fun f => L f + f i)) -> P (Total n).
Proof.
  intros none more. unfold Total.
  enough (H : forall k, (k <= Z.to_nat (Int_part n))%nat -> P (first k)) by now apply H.
  induction k as [|k IH]; intros K; [easy|]. apply (more (first k) (INR (S k))); [|apply IH; lia].
  assert (Z : (Z.of_nat (S k) <= Int_part n)%Z) by lia. apply IZR_le in Z. rewrite <- INR_IZR_INZ in Z.
  split; [apply whole_INR|]. pose proof (pos_INR k). pose proof (base_Int_part n). rewrite S_INR in *. lra.
Qed.

Lemma Total_le {n} (f g : R -> R) : All n (fun i => f i <= g i) -> Total n f <= Total n g.
Proof.
  intros H. apply (Total_induction n (fun L => L f <= L g)); [lra|]. intros L i I%H. simpl in I. lra.
Qed.

Lemma Total_equal {n} (f g : R -> R) : All n (fun i => f i = g i) -> Total n f = Total n g.
Proof. intros H. apply Rle_antisym; apply Total_le; intros i ->%H; lra. Qed.

Lemma Total_none f : Total 0 f = 0.
Proof. apply (Total_first 0). Qed.

Lemma Total_last {r n} f : among r 1 n -> Total r f = Total (r - 1) f + f r.
Proof.
  intros [W ?]. destruct (natural W) as [[|k] ->]; [lra|simpl in *; lra|].
  replace (INR (S k) - 1) with (INR k) by (rewrite S_INR; ring). now rewrite !Total_first.
Qed.

Lemma Total_ones {n} : whole n -> 0 <= n -> Total n (fun _ => 1) = n.
Proof.
  intros W N. destruct (natural W N) as [k ->]. rewrite Total_first. clear.
  induction k as [|k IH]; [easy|]. cbn [first]. now rewrite IH, S_INR.
Qed.

Lemma whole_Total {n} f : All n (fun i => whole (f i)) -> whole (Total n f).
Proof.
  intros H. apply (Total_induction n (fun L => whole (L f))); [apply whole_number|].
  intros L i I%H W. now apply whole_add.
Qed.

(** What sums and expectations share *)

Record linear {A} (range : A -> Prop) (L : (A -> R) -> R) : Prop := {
  agrees : forall f g, (forall x, range x -> f x = g x) -> L f = L g;
  adds : forall c f g, L (fun x => c * f x + g x) = c * L f + L g }.

Fixpoint combination {A} (L : (A -> R) -> R) (terms : list (R * (A -> R))) : R :=
  match terms with nil => 0 | (c, f) :: rest => c * L f + combination L rest end.

Section Linear.
Context {A : Type} {range : A -> Prop} {L : (A -> R) -> R} (is_linear : linear range L).

Lemma of_zero : L (fun _ => 0) = 0.
Proof.
  pose proof (adds _ _ is_linear 1 (fun _ => 0) (fun _ => 0)) as H.
  rewrite (agrees _ _ is_linear _ (fun _ => 0)) in H by (intros; ring). lra.
Qed.

Theorem linearity f terms :
  (forall x, range x -> f x = combination (fun g => g x) terms) -> L f = combination L terms.
Proof.
  intros ->%(agrees _ _ is_linear). induction terms as [|[c g] rest IH]; [apply of_zero|].
  simpl. now rewrite (adds _ _ is_linear), IH.
Qed.

Lemma scales c f : L (fun x => c * f x) = c * L f.
Proof. rewrite (linearity _ ((c, f) :: nil)); intros; simpl; ring. Qed.

Lemma of_sum f g : L (fun x => f x + g x) = L f + L g.
Proof. rewrite (linearity _ ((1, f) :: (1, g) :: nil)); intros; simpl; ring. Qed.

Theorem exchange n f c (g : A -> R -> R) : (forall x, range x -> f x = c x * Total n (g x)) ->
  L f = Total n (fun j => L (fun x => c x * g x j)).
Proof.
  intros ->%(agrees _ _ is_linear).
  apply (Total_induction n (fun T => L (fun x => c x * T (g x)) = T (fun j => L (fun x => c x * g x j)))).
  - rewrite <- of_zero at 1. apply (agrees _ _ is_linear). intros. ring.
  - intros T j _ <-. rewrite <- of_sum. apply (agrees _ _ is_linear). intros. ring.
Qed.

End Linear.

Lemma Total_linear n : linear (fun i => among i 1 n) (Total n).
Proof.
  split; [exact Total_equal|]. intros c f g.
  apply (Total_induction n (fun L => L (fun x => c * f x + g x) = c * L f + L g)); intros; lra.
Qed.

Lemma Total_share {n} P : whole n -> 0 <= n -> 0 <= Total n (fun i => Ind (P i)) <= n.
Proof.
  intros W N. rewrite <- (Total_ones W N) at 3. rewrite <- (of_zero (Total_linear n)).
  split; apply Total_le; intros i _; apply Ind_share.
Qed.

(** Expectations *)

Section Lists.
Context {A : Type} (l : list A).

Lemma sum_linear : linear (fun _ => True) (sum l).
Proof. split; intros; induction l as [|a rest IH]; simpl; rewrite ?IH, ?H; auto; ring. Qed.

Lemma sum_equal f g : (forall a, f a = g a) -> sum l f = sum l g.
Proof. intros. now apply (agrees _ _ sum_linear). Qed.

Lemma sum_sign f : (forall a, 0 <= f a) -> 0 <= sum l f /\ forall a, In a l -> f a <= sum l f.
Proof.
  intros H. induction l as [|b rest [? IH]]; simpl; [split; [lra|easy]|].
  pose proof (H b). split; [lra|]. intros a [->|?%IH]; lra.
Qed.

Lemma sum_swap m (f : A -> A -> R) : sum m (fun a => sum l (f a)) = sum l (fun b => sum m (fun a => f a b)).
Proof. induction m as [|a rest IH]; simpl; [now rewrite (of_zero sum_linear)|now rewrite (of_sum sum_linear), IH]. Qed.

End Lists.

Section Means.
Context {Ω : Space}.
Implicit Types (X Y : Ω -> R) (o a b : Ω).
Let mass time o := sum (outcomes Ω) (weight time o).

Lemma on_some_outcome {P : Prop} : (Ω -> P) -> P.
Proof. pose proof (certain Ω) as one. destruct (outcomes Ω); [simpl in one; lra|auto]. Qed.

Lemma same_self time o : same time o o.
Proof. easy. Qed.

Lemma same_earlier {s t a b} : s <= t -> same t a b -> same s a b.
Proof. apply remembers. Qed.

Lemma same_onwards {s t o a b} : same s o a -> s <= t -> same t a b -> same s o b.
Proof. intros A T B%(same_earlier T). unfold same in *. congruence. Qed.

Lemma weighted_sign time X o : Given time o (fun b => 0 <= X b) ->
  X o * chance Ω o <= sum (outcomes Ω) (fun b => X b * weight time o b).
Proof.
  intros H. replace (chance Ω o) with (weight time o o) by (unfold weight; rewrite Ind_true by easy; ring).
  apply (sum_sign _ (fun b => X b * weight time o b)); [|apply listed]. intros b. unfold weight.
  pose proof (possible Ω b). destruct (Ind_cases (same time o b)) as [[?%H ->]|[_ ->]]; nra.
Qed.

Lemma mass_positive time o : 0 < mass time o.
Proof.
  pose proof (weighted_sign time (fun _ => 1) o (fun _ _ => Rle_0_1)) as H. pose proof (possible Ω o).
  rewrite (scales (sum_linear _) 1 (weight time o)) in H. unfold mass. lra.
Qed.

Lemma Mean_linear time o : linear (same time o) (fun X => Mean time X o).
Proof.
  unfold Mean, Rdiv. split; intros.
  - f_equal. apply sum_equal. intros b. unfold weight.
    destruct (Ind_cases (same time o b)) as [[->%H _]|[_ ->]]; ring.
  - rewrite <- Rmult_assoc, <- Rmult_plus_distr_r, <- (adds _ _ (sum_linear _)). f_equal. apply sum_equal. intros. ring.
Qed.

Lemma Mean_equal {time o} X Y : Given time o (fun b => X b = Y b) -> Mean time X o = Mean time Y o.
Proof. apply (agrees _ _ (Mean_linear time o)). Qed.

Lemma Mean_constant time c o : Mean time (fun _ => c) o = c.
Proof.
  pose proof (mass_positive time o). unfold Mean, mass in *. rewrite (scales (sum_linear _) c (weight time o)). field. lra.
Qed.

Lemma Mean_order {time o} X Y : Given time o (fun b => X b <= Y b) ->
  Mean time X o <= Mean time Y o /\ (X o < Y o -> Mean time X o < Mean time Y o).
Proof.
  intros H. pose proof (adds _ _ (Mean_linear time o) (-1) X Y) as gap. cbv beta in gap.
  assert (above : (-1 * X o + Y o) * chance Ω o <= Mean time (fun b => -1 * X b + Y b) o * mass time o).
  { pose proof (mass_positive time o). unfold Mean, Rdiv. fold (mass time o). rewrite Rmult_assoc, Rinv_l, Rmult_1_r by lra.
    apply (weighted_sign time (fun b => -1 * X b + Y b)). intros b ?%H. lra. }
  pose proof (mass_positive time o). pose proof (possible Ω o). pose proof (H o (same_self time o)) as here.
  simpl in here. rewrite gap in above. split; intros; nra.
Qed.

Lemma Mean_share time (A : Ω -> Prop) o : 0 <= Pr time A o <= 1.
Proof.
  rewrite <- (Mean_constant time 0 o), <- (Mean_constant time 1 o). split; apply Mean_order; intros b _; apply Ind_share.
Qed.

Lemma Mean_known time X : known time (Mean time X).
Proof. intros a b S. unfold Mean, weight, same in *. now rewrite S. Qed.

Theorem tower {s t o} X Y : s <= t -> Given s o (fun b => X b = Mean t Y b) -> Mean s X o = Mean s Y o.
Proof.
  intros T ->%Mean_equal. unfold Mean at 1 3. f_equal.
  (* Each b hands its weight out over its cell at time t, and each c of the cell collects its own. *)
  rewrite (sum_equal _ _ (fun b => sum (outcomes Ω) (fun c => Y c * weight s o c / mass t c * weight t c b))).
  - rewrite sum_swap. apply sum_equal. intros c. rewrite (scales (sum_linear _) _ (weight t c)).
    pose proof (mass_positive t c). unfold mass in *. field. lra.
  - intros b. transitivity (weight s o b / mass t b * sum (outcomes Ω) (fun c => Y c * weight t b c)).
    { unfold Mean, mass, Rdiv. ring. }
    rewrite <- (scales (sum_linear _)). apply sum_equal. intros c. destruct (classic (same t b c)) as [S|N].
    + pose proof (same_earlier T S) as earlier. unfold mass, weight, same, Rdiv in *. rewrite S, earlier. ring.
    + unfold weight. rewrite (Ind_false _ N), (Ind_false (same t c b)) by (unfold same in *; congruence). ring.
Qed.

End Means.
