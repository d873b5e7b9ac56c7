(* pacproof certificate, version 1 *)
(* The rules that a step may name, each under that name. Citing a lemma is applying it, and needs no theorem. *)
Require Export Linearity.
Require Import Classical Psatz.

Theorem cases (A : Prop) {C : Prop} : (A -> C) -> (~ A -> C) -> C.
Proof. tauto. Qed.

Theorem every {n} (P : R -> Prop) : (forall i, among i 1 n -> P i) -> All n P.
Proof. easy. Qed.

Theorem at_value {n} (P : R -> Prop) {value} : All n P -> among value 1 n -> P value.
Proof. auto. Qed.

Theorem substituting (f : R -> R) {i value} : i = value -> f i = f value.
Proof. now intros ->. Qed.

Theorem induction {n} (P : R -> Prop) : P 0 -> All n (fun r => P (r - 1) -> P r) -> forall r, among r 0 n -> P r.
Proof.
  intros base step r [W [low high]]. destruct (natural W low) as [k ->]. clear W low.
  induction k as [|k IH]; [easy|]. pose proof (pos_INR k). pose proof (whole_INR (S k)). rewrite S_INR in *.
  apply step; [split; [easy|lra]|]. replace (INR k + 1 - 1) with (INR k) by ring. apply IH. lra.
Qed.

(** Sums *)

Definition summing {n} := @Total_le n.
Definition summing_equal {n} := @Total_equal n.

Theorem one_term {n} f : whole n -> All n (fun i => 0 <= f i) -> All n (fun i => f i <= Total n f).
Proof.
  intros W H i I. assert (N : among n 0 n) by (destruct I; split; [easy|lra]).
  refine (proj2 (induction (fun r => 0 <= Total r f /\ All r (fun i => f i <= Total r f)) _ _ n N) i I).
  - rewrite Total_none, All_none. lra.
  - intros r R [? IH]. pose proof (H r R) as last. simpl in last. rewrite (Total_last f R), (All_last _ R).
    repeat split; try intros j ?%IH; lra.
Qed.

Theorem summing_strictly {n} f g : among n 1 n -> All n (fun i => f i < g i) -> Total n f < Total n g.
Proof.
  intros N H. rewrite !(Total_last _ N). apply Rplus_le_lt_compat; [|now apply H].
  apply summing. intros i [? ?]. left. apply H. split; [easy|lra].
Qed.

(** Chance *)

Lemma throws_equal k p : forall f g, (forall x, 0 <= x <= INR k -> f x = g x) -> throws k p f = throws k p g.
Proof.
  induction k as [|k IH]; intros f g H; [apply H; simpl; lra|]. rewrite S_INR in H. simpl.
  f_equal; f_equal; apply IH; intros; apply H; lra.
Qed.

Lemma throws_line k p a : forall b, throws k p (fun x => a * x + b) = a * INR k * p + b.
Proof.
  induction k as [|k IH]; intros; [simpl; ring|]. cbn [throws].
  rewrite (throws_equal k p (fun x => a * (x + 1) + b) (fun x => a * x + (a + b))), !IH, S_INR; intros; ring.
Qed.

Lemma throws_exp k p s : forall c, throws k p (fun x => c * exp (s * x)) = c * (1 - p + p * exp s) ^ k.
Proof.
  induction k as [|k IH]; intros; simpl; [now rewrite Rmult_0_r, exp_0|].
  rewrite (throws_equal k p (fun x => c * exp (s * (x + 1))) (fun x => c * exp s * exp (s * x))), !IH; [ring|].
  intros. rewrite Rmult_plus_distr_l, Rmult_1_r, exp_plus. ring.
Qed.

Section Chance.
Context {Ω : Space}.
Implicit Types (X Y : Ω -> R) (o : Ω).

Theorem averaging {time o} X Y : Given time o (fun b => X b <= Y b) -> Mean time X o <= Mean time Y o.
Proof. intros H. now apply Mean_order. Qed.

Theorem averaging_strictly {time o} X Y : Given time o (fun b => X b < Y b) -> Mean time X o < Mean time Y o.
Proof. intros H. apply Mean_order; [left|]; now apply H. Qed.

Definition averaging_equal {time o} := @Mean_equal Ω time o.

Theorem independence {X earlier later o} (f : R -> R) :
  Independent X earlier later o -> Mean later (fun b => f (X b)) o = Mean earlier (fun b => f (X b)) o.
Proof. auto. Qed.

Lemma whatever_the_past {s t o} X c : s <= t -> Given s o (fun b => Mean t X b <= c) -> Mean s X o <= c.
Proof. intros T H. rewrite <- (tower (Mean t X) X T), <- (Mean_constant s c o) by easy. now apply averaging. Qed.

Theorem union_bound {time o n} (good : R -> Ω -> Prop) c : among n 1 n ->
  All n (fun i => Pr time (fun b => ~ good i b) o <= c) -> Pr time (fun b => ~ All n (fun i => good i b)) o <= n * c.
Proof.
  intros [W N] H. set (bad b i := Ind (~ good i b)).
  apply Rle_trans with (Mean time (fun b => Total n (bad b)) o).
  - apply averaging. intros b _. assert (signs : All n (fun i => 0 <= bad b i)) by (intros i _; apply Ind_share).
    destruct (Ind_cases (~ All n (fun i => good i b))) as [[fails ->]|[_ ->]]; [|apply Total_share; [easy|lra]].
    apply Rnot_lt_le. intros small. apply fails. intros i I. apply NNPP. intros B%Ind_true.
    pose proof (one_term _ W signs i I) as below. unfold bad at 1 in below. lra.
  - rewrite (exchange (Mean_linear time o) n _ (fun _ => 1) bad) by (intros; ring).
    rewrite <- (Total_ones W) at 2 by lra. rewrite Rmult_comm, <- (scales (Total_linear n)).
    apply summing. intros i ?%H. rewrite (scales (Mean_linear time o)). unfold Pr, bad in *. lra.
Qed.

Theorem moments {X n p time o} s : Binomial X n p time o -> 1 <= n ->
  (0 <= X o <= 1 /\ 0 <= p <= 1 /\ Mean time X o = p) /\
  Mean time (fun b => exp (s * n * X b)) o = exp (n * ln (1 - p + p * exp s)).
Proof.
  intros (P & k & -> & law) N. split; [split; [|split; [easy|]]|].
  - apply NNPP. intros outside%Ind_true. apply (Rlt_irrefl 0).
    replace 0 with (Mean time (fun b => Ind (~ 0 <= X b <= 1)) o) at 2.
    + rewrite <- (Mean_constant time 0 o) at 1. apply Mean_order; [intros b _; apply Ind_share|lra].
    + rewrite (law (fun x => Ind (~ 0 <= x <= 1))), (throws_equal k p _ (fun x => 0 * x + 0)), throws_line; [ring|].
      intros x ?. rewrite Ind_false; [ring|]. assert (x / INR k * INR k = x) by (field; lra). nra.
  - rewrite (law (fun x => x) : Mean time X o = _), (throws_equal k p _ (fun x => / INR k * x + 0)), throws_line;
      intros; field; lra.
  - rewrite (law (fun x => exp (s * INR k * x))), (throws_equal k p _ (fun x => 1 * exp (s * x))), throws_exp.
    + pose proof (exp_pos s). rewrite <- Rpower_pow by nra. apply Rmult_1_l.
    + intros. rewrite Rmult_1_l. f_equal. field. lra.
Qed.

End Chance.
