(* pacproof certificate, version 1 *)
(* Interval arithmetic. A certificate proposes each interval, and Coq checks it. *)
Require Export Algebra.
Require Import Lia Psatz Machin.

Lemma exp_monotone {a b} : a <= b -> exp a <= exp b.
Proof. destruct (exp_order (eq_refl (exp a)) (eq_refl (exp b))) as [|[|]]; lra. Qed.

Lemma ln_monotone {a b} : 0 < a <= b -> ln a <= ln b.
Proof. intros. destruct (@ln_order a b) as [|[|]]; lra. Qed.

Lemma root_monotone {a b q} : 0 <= a <= b /\ 0 < q -> root a q <= root b q.
Proof.
  intros. pose proof (root_nonneg b q). unfold root in *. destruct (Rlt_dec 0 a), (Rlt_dec 0 b); try lra.
  apply exp_monotone, Rmult_le_compat_l, ln_monotone; lra.
Qed.

(* (1 + n / (d 2^k)) ^ (2^k), in units of 2^-bits and rounded down, is below exp (n / d). *)
Fixpoint exp_floor (k : nat) (bits n d : Z) : Z :=
  match k with
  | O => Z.max 0 ((d + n) * 2 ^ bits / d)
  | S k => let half := exp_floor k bits n (2 * d) in Z.shiftr (half * half) bits
  end.

Lemma quotient_below n d : (0 < d)%Z -> IZR (n / d) * IZR d <= IZR n.
Proof. intros. rewrite <- mult_IZR, Z.mul_comm. now apply IZR_le, Z.mul_div_le. Qed.

Lemma exp_floor_spec k bits n : (0 <= bits)%Z -> forall d, (0 < d)%Z ->
  0 <= IZR (exp_floor k bits n d) <= exp (IZR n / IZR d) * IZR (2 ^ bits).
Proof.
  intros B. assert (U : (0 < 2 ^ bits)%Z) by now apply Z.pow_pos_nonneg. pose proof (IZR_lt _ _ U).
  induction k; intros d D; pose proof (IZR_lt _ _ D); cbn [exp_floor].
  - split; [apply IZR_le; lia|]. apply Z.max_case; [left; apply mul_pos; [apply exp_pos|easy]|].
    apply Rle_trans with ((1 + IZR n / IZR d) * IZR (2 ^ bits)); [|apply Rmult_le_compat_r, exp_ineq1_le; lra].
    apply Rmult_le_reg_r with (IZR d); [easy|]. eapply Rle_trans; [now apply quotient_below|].
    rewrite mult_IZR, plus_IZR. right. field. lra.
  - destruct (IHk (2 * d)%Z) as [low high]; [lia|]. rewrite Z.shiftr_div_pow2 by easy.
    split; [apply IZR_le, Z.div_pos; [apply Z.square_nonneg|easy]|].
    apply Rmult_le_reg_r with (IZR (2 ^ bits)); [easy|]. eapply Rle_trans; [now apply quotient_below|].
    rewrite mult_IZR. eapply Rle_trans; [apply Rmult_le_compat; eassumption|].
    replace (IZR n / IZR d) with (IZR n / IZR (2 * d) + IZR n / IZR (2 * d)) by (rewrite mult_IZR; field; lra).
    rewrite exp_plus. right. ring.
Qed.

Definition is_below_exp k bits n d p q : bool :=
  ((0 <=? bits) && (0 <? d) && (0 <? q) && (p * 2 ^ bits <=? exp_floor k bits n d * q))%Z%bool.

Lemma is_below_exp_spec k bits n d p q : is_below_exp k bits n d p q = true -> IZR p / IZR q <= exp (IZR n / IZR d).
Proof.
  unfold is_below_exp. rewrite !Bool.andb_true_iff, !Z.leb_le, !Z.ltb_lt. intros [[[B D] Q%IZR_lt] L%IZR_le].
  destruct (exp_floor_spec k bits n B d D) as [_ E]. rewrite !mult_IZR in L.
  assert (0 < IZR (2 ^ bits)) by now apply IZR_lt, Z.pow_pos_nonneg.
  apply Rmult_le_reg_r with (IZR q * IZR (2 ^ bits)); [now apply mul_pos|].
  replace (IZR p / IZR q * _) with (IZR p * IZR (2 ^ bits)) by (field; lra). nra.
Qed.

Lemma exp_at_least k bits n d p q {a low} : is_below_exp k bits n d p q = true ->
  a = IZR n / IZR d /\ low = IZR p / IZR q -> low <= exp a.
Proof. now intros H%is_below_exp_spec [-> ->]. Qed.

Lemma exp_at_most k bits n d p q {a high} : is_below_exp k bits (- n) d q p = true ->
  a = IZR n / IZR d /\ high = IZR p / IZR q /\ 0 < IZR p /\ 0 < IZR q -> exp a <= high.
Proof.
  intros H%is_below_exp_spec (-> & -> & P & Q). rewrite opp_IZR, Ropp_div, exp_Ropp in H.
  rewrite <- (Rinv_inv (exp _)), <- (Rinv_div (IZR q)). apply Rinv_le_contravar; [now apply Rdiv_lt_0_compat|easy].
Qed.

Lemma exp_double_lower {b l a low} : l <= exp b -> a = b + b /\ 0 <= l /\ low <= l * l -> low <= exp a.
Proof. intros ? (-> & ? & ?). rewrite exp_plus. nra. Qed.

Lemma exp_double_upper {b u a high} : exp b <= u -> a = b + b /\ u * u <= high -> exp a <= high.
Proof. intros ? [-> ?]. rewrite exp_plus. pose proof (exp_pos b). nra. Qed.

Lemma exp_upper_left {b high a} : exp b <= high -> a <= b -> exp a <= high.
Proof. intros ? H%exp_monotone. lra. Qed.

(** One lemma for each operation *)

Lemma bisect middle {x low high} {P : Prop} :
  low <= x <= high -> (low <= x <= middle -> P) -> (middle <= x <= high -> P) -> P.
Proof. intros H A B. destruct (Rle_or_lt x middle); [apply A|apply B]; lra. Qed.

Lemma between_refl a : a <= a <= a.
Proof. lra. Qed.

Lemma between_equal {a b low high} : low <= b <= high -> a = b -> low <= a <= high.
Proof. lra. Qed.

Lemma between_pos {a low high} : low <= a <= high -> 0 < low -> 0 < a.
Proof. lra. Qed.

Lemma compare_between {a a1 a2 b b1 b2} : a1 <= a <= a2 -> b1 <= b <= b2 -> forall P : R -> R -> Prop,
  (forall a b, a1 <= a <= a2 -> b1 <= b <= b2 -> P a b) -> P a b.
Proof. auto. Qed.

Lemma opposite_between {a a1 a2 low high} : a1 <= a <= a2 -> low <= - a2 /\ - a1 <= high -> low <= - a <= high.
Proof. lra. Qed.

Lemma add_between {a a1 a2 b b1 b2 low high} : a1 <= a <= a2 -> b1 <= b <= b2 ->
  low <= a1 + b1 /\ a2 + b2 <= high -> low <= a + b <= high.
Proof. lra. Qed.

Lemma max_between {a a1 a2 b b1 b2 low high} : a1 <= a <= a2 -> b1 <= b <= b2 ->
  (low <= a1 \/ low <= b1) /\ a2 <= high /\ b2 <= high -> low <= Rmax a b <= high.
Proof. pose proof (max_spec a b). lra. Qed.

Lemma ceil_between {a a1 a2 n m} : a1 <= a <= a2 -> IZR n - 1 < a1 /\ a2 <= IZR m -> IZR n <= ceil a <= IZR m.
Proof.
  pose proof (ceil_spec a). pose proof (whole_gap (n - 1) (whole_ceil a)). pose proof (whole_gap m (whole_ceil a)).
  rewrite minus_IZR in *. lra.
Qed.

Lemma exp_between {a a1 a2 low high} : a1 <= a <= a2 -> low <= exp a1 -> exp a2 <= high -> low <= exp a <= high.
Proof. intros [A%exp_monotone B%exp_monotone]. lra. Qed.

Lemma ln_between {a a1 a2 low high u v} : a1 <= a <= a2 -> exp low <= u -> v <= exp high ->
  u <= a1 /\ a2 <= v -> low <= ln a <= high.
Proof.
  intros. pose proof (exp_pos low). rewrite <- (ln_exp low), <- (ln_exp high). split; apply ln_monotone; lra.
Qed.

Lemma mul_between {a a1 a2 b b1 b2} low high : a1 <= a <= a2 -> b1 <= b <= b2 ->
  low <= a1 * b1 <= high /\ low <= a1 * b2 <= high /\ low <= a2 * b1 <= high /\ low <= a2 * b2 <= high ->
  low <= a * b <= high.
Proof.
  assert (ends : forall c x x1 x2, x1 <= x <= x2 ->
    low <= x1 * c <= high -> low <= x2 * c <= high -> low <= x * c <= high).
  { intros c x x1 x2 ? ? ?. destruct (Rle_dec 0 c); split; nra. }
  intros A B (? & ? & ? & ?).
  apply (ends b a a1 a2 A); rewrite Rmult_comm; apply (ends _ b b1 b2 B); now rewrite Rmult_comm.
Qed.

Lemma inverse_between {a a1 a2} low high : a1 <= a <= a2 ->
  (0 < a1 \/ a2 < 0) /\ low <= / a2 /\ / a1 <= high -> low <= / a <= high.
Proof.
  assert (falls : forall x y, x <= y -> 0 < x \/ y < 0 -> / y <= / x).
  { intros x y ? [|]; [now apply Rinv_le_contravar|].
    apply Ropp_le_cancel. rewrite <- !Rinv_opp. apply Rinv_le_contravar; lra. }
  intros [A1 A2] ?. pose proof (falls _ _ A1). pose proof (falls _ _ A2). lra.
Qed.

Lemma pow_double n a : a ^ (2 * n) = a ^ n * a ^ n.
Proof. rewrite <- pow_add. f_equal. lia. Qed.

Lemma pi_between : 314159265358 / 100000000000 <= PI <= 314159265359 / 100000000000.
Proof.
  pose proof (PI_2_3_7_ineq 6) as H. unfold tg_alt, PI_2_3_7_tg, Ratan_seq in H.
  cbn [sum_f_R0 Nat.mul Nat.add] in H. rewrite !INR_IZR_INZ in H. cbn [Z.of_nat Pos.of_succ_nat Pos.succ] in H. lra.
Qed.
