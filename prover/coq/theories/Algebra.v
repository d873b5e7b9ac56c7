(* pacproof certificate, version 1 *)
(* The facts about signs, functions and whole numbers that certificates instantiate. *)
Require Export Lra Vocabulary.
Require Import Lia Psatz.

(** Logic: a comparison is proved by refuting its opposite, and is used as the sign of a polynomial *)

Lemma not_apart (a b : R) : (a <> b -> False) -> a = b.
Proof. destruct (Req_dec a b); tauto. Qed.

Lemma neq_cases (a b : R) : a <> b \/ a = b.
Proof. destruct (Req_dec a b); tauto. Qed.

Lemma and_cases {A A' B B' : Prop} : A \/ A' -> B \/ B' -> A /\ B \/ (A' \/ B').
Proof. tauto. Qed.

Lemma or_cases {A A' B B' : Prop} : A \/ A' -> B \/ B' -> (A \/ B) \/ A' /\ B'.
Proof. tauto. Qed.

Lemma and_rows {A A' B B' : Prop} : (A -> A') -> (B -> B') -> A /\ B -> A' /\ B'.
Proof. tauto. Qed.

Lemma or_rows {A A' B B' : Prop} : (A -> A') -> (B -> B') -> A \/ B -> A' \/ B'.
Proof. tauto. Qed.

Lemma lt_row {a b p} : a < b -> b - a = p -> 0 < p.
Proof. lra. Qed.

Lemma lt_row_back {a b p} : 0 < p -> b - a = p -> a < b.
Proof. lra. Qed.

Lemma le_row {a b p} : a <= b -> b - a = p -> 0 <= p.
Proof. lra. Qed.

Lemma le_row_back {a b p} : 0 <= p -> b - a = p -> a <= b.
Proof. lra. Qed.

Lemma eq_row {a b p} : a = b -> b - a = p -> p = 0.
Proof. lra. Qed.

Lemma eq_row_back {a b p} : p = 0 -> b - a = p -> a = b.
Proof. lra. Qed.

Lemma neq_row {a b p} : a <> b -> b - a = p -> p <> 0.
Proof. lra. Qed.

Lemma neq_row_back {a b p} : p <> 0 -> b - a = p -> a <> b.
Proof. lra. Qed.

(** Identities and signs *)

(* Under this name, [field] and [lra] take an inverse for an unknown. *)
Definition inverse (x : R) : R := / x.

Lemma modulo c {r a b} : r = 0 -> a = b + c * r -> a = b.
Proof. intros -> ->. ring. Qed.

Lemma inverse_spec {a} : a <> 0 -> a * inverse a - 1 = 0.
Proof. intros. unfold inverse. now field. Qed.

Lemma inverse_unique {a b} : a * b = 1 -> / a = b.
Proof.
  intros E. assert (a <> 0) by (intros ->; lra).
  rewrite <- (Rmult_1_r (/ a)), <- E. now field.
Qed.

Lemma inverse_nonzero {a} : a <> 0 -> inverse a <> 0.
Proof. apply Rinv_neq_0_compat. Qed.

Lemma inverse_pos a : a <= 0 \/ 0 < inverse a.
Proof. pose proof (Rinv_0_lt_compat a). unfold inverse. lra. Qed.

Lemma inverse_neg a : 0 <= a \/ inverse a < 0.
Proof. pose proof (Rinv_lt_0_compat a). unfold inverse. lra. Qed.

Lemma cancel n {a b d} : d <> 0 -> a = b -> b * d ^ n = 0 -> a = 0.
Proof. intros D%(pow_nonzero d n) -> [|]%Rmult_integral; easy. Qed.

Lemma pow_equal n {a b} : a = b -> a ^ n = b ^ n.
Proof. now intros ->. Qed.

Definition mul_pos {a b} := Rmult_lt_0_compat a b.
Definition mul_nonneg {a b} := Rmult_le_pos a b.
Definition weaken {a} := Rlt_le 0 a.

Lemma mul_zero c {a} : a = 0 -> c * a = 0.
Proof. intros ->. ring. Qed.

Lemma square_nonneg a : 0 <= a * a.
Proof. apply Rle_0_sqr. Qed.

Lemma square_pos {a} : a <> 0 -> 0 < a * a.
Proof. apply Rlt_0_sqr. Qed.

Lemma pos_equal {a b} : 0 < b -> a = b -> 0 < a.
Proof. lra. Qed.

Lemma nonneg_equal {a b} : 0 <= b -> a = b -> 0 <= a.
Proof. lra. Qed.

Lemma factor_nonzero {p a b} : p <> 0 -> p = a * b -> a <> 0.
Proof. intros P -> ->. lra. Qed.

Lemma product_sign {p a b} : p = a * b ->
  p = 0 /\ (a = 0 \/ b = 0) \/ 0 < a /\ 0 < b /\ 0 < p \/ 0 < a /\ b < 0 /\ p < 0
  \/ a < 0 /\ 0 < b /\ p < 0 \/ a < 0 /\ b < 0 /\ 0 < p.
Proof.
  intros ->. destruct (Rtotal_order a 0) as [|[->|]], (Rtotal_order b 0) as [|[->|]]; try (left; lra).
  - do 4 right. nra.
  - do 3 right. left. nra.
  - do 2 right. left. nra.
  - right. left. nra.
Qed.

Lemma same_sign {p m a} : 0 < m -> p = m * a -> 0 < a /\ 0 < p \/ a < 0 /\ p < 0 \/ a = 0 /\ p = 0.
Proof. intros M E%product_sign. lra. Qed.

Lemma same_sign_or_zero {p m a} : 0 <= m -> p = m * a -> 0 < a /\ 0 < p \/ a < 0 /\ p < 0 \/ p = 0.
Proof. intros M E%product_sign. lra. Qed.

Lemma order_rows {a b u v p q} : a < b /\ u < v \/ a = b /\ u = v \/ b < a /\ v < u -> a - b = p -> u - v = q ->
  0 < p /\ 0 < q \/ p < 0 /\ q < 0 \/ p = 0 /\ q = 0.
Proof. lra. Qed.

Lemma pow_order n {a b} : 0 <= a -> 0 <= b ->
  a < b /\ a ^ S n < b ^ S n \/ a = b /\ a ^ S n = b ^ S n \/ b < a /\ b ^ S n < a ^ S n.
Proof.
  assert (rises : forall x y, 0 <= x < y -> x ^ S n < y ^ S n).
  { intros x y H. induction n; [lra|]. apply Rmult_le_0_lt_compat; try apply (pow_le x (S n)); tauto. }
  intros. destruct (Rtotal_order a b) as [|[->|]]; auto 6.
Qed.

(** exp and ln: [exp a = u] serves for both *)

Lemma exp_of_sum {a u b v} : exp a = u -> exp b = v -> exp (a + b) = u * v.
Proof. intros <- <-. apply exp_plus. Qed.

Lemma exp_of_opposite {a u} : exp a = u -> exp (- a) = / u.
Proof. intros <-. apply exp_Ropp. Qed.

Lemma exp_of_multiple n {a u} : exp a = u -> exp (IZR (Z.of_nat n) * a) = u ^ n.
Proof.
  intros <-. rewrite <- INR_IZR_INZ, <- Rpower_pow by apply exp_pos.
  unfold Rpower. now rewrite ln_exp.
Qed.

Lemma ln_of_exp {a u v} : exp a = u -> v = u -> ln v = a.
Proof. intros <- ->. apply ln_exp. Qed.

Lemma exp_order {a u b v} : exp a = u -> exp b = v -> a < b /\ u < v \/ a = b /\ u = v \/ b < a /\ v < u.
Proof. intros <- <-. destruct (Rtotal_order a b) as [|[->|]]; auto 6 using exp_increasing. Qed.

Lemma ln_order {u v} : 0 < u -> 0 < v -> u < v /\ ln u < ln v \/ u = v /\ ln u = ln v \/ v < u /\ ln v < ln u.
Proof. intros U%exp_ln V%exp_ln. pose proof (exp_order U V). tauto. Qed.

Lemma exp_tangent {a u b v} : exp a = u -> exp b = v -> v * (1 + a - b) < u \/ a = b /\ u = v.
Proof.
  intros <- <-. destruct (Req_dec a b) as [->|]; [auto|left].
  replace (exp a) with (exp b * exp (a - b)) by (rewrite <- exp_plus; f_equal; ring).
  apply Rmult_lt_compat_l; [apply exp_pos|]. pose proof (exp_ineq1 (a - b)). lra.
Qed.

Lemma exp_above_tangent {a u b v} : exp a = u -> exp b = v -> v * (1 + a - b) <= u.
Proof. intros A B. destruct (exp_tangent A B) as [|[-> ->]]; lra. Qed.

(* Since ln 0 is 0 in Coq, this is continuous at 0, where the kernel takes a limit. *)
Definition xlnx (a : R) : R := a * ln a.

Lemma xlnx_zero {a} : a = 0 -> xlnx a = 0.
Proof. intros ->. apply Rmult_0_l. Qed.

(** Whole numbers, ceilings and maxima *)

Lemma whole_number n : whole (IZR n).
Proof. now exists n. Qed.

Lemma whole_ceil a : whole (ceil a).
Proof. apply whole_number. Qed.

Lemma whole_add {a b} : whole a -> whole b -> whole (a + b).
Proof. intros [n ->] [m ->]. rewrite <- plus_IZR. apply whole_number. Qed.

Lemma whole_mul {a b} : whole a -> whole b -> whole (a * b).
Proof. intros [n ->] [m ->]. rewrite <- mult_IZR. apply whole_number. Qed.

Lemma whole_equal {a b} : whole a -> a = b -> whole b.
Proof. now intros H <-. Qed.

Lemma whole_gap n {a} : whole a -> a <= IZR n \/ IZR n + 1 <= a.
Proof. intros [m ->]. rewrite <- plus_IZR. destruct (Z_le_gt_dec m n); [left|right]; apply IZR_le; lia. Qed.

Lemma whole_apart {a b} : whole a -> whole b -> a <= b \/ b + 1 <= a.
Proof. intros A [n ->]. now apply whole_gap. Qed.

Lemma whole_power {n b u} : whole n -> 0 <= n -> exp (n * ln (IZR b)) = u -> 0 < IZR b -> whole u.
Proof.
  intros [k ->] K%le_IZR <- B. rewrite <- (Z2Nat.id k K), (exp_of_multiple _ (exp_ln _ B)), pow_IZR.
  apply whole_number.
Qed.

Lemma ceil_spec a : a <= ceil a /\ ceil a < a + 1.
Proof. unfold ceil, ceilZ. rewrite minus_IZR. destruct (archimed (- a)). lra. Qed.

Lemma ceil_unique {a b} : whole b -> a <= b -> b < a + 1 -> ceil a = b.
Proof.
  intros [n ->] ? ?. pose proof (ceil_spec a).
  pose proof (whole_gap n (whole_ceil a)). pose proof (whole_gap (n - 1) (whole_ceil a)).
  rewrite minus_IZR in *. lra.
Qed.

Lemma ceil_shift {a b n} : whole n -> a = b + n -> ceil a = ceil b + n.
Proof. intros W ->. pose proof (ceil_spec b). apply ceil_unique; [apply (whole_add (whole_ceil b) W)|lra|lra]. Qed.

Lemma max_spec a b : a <= Rmax a b /\ b <= Rmax a b /\ (Rmax a b = a \/ Rmax a b = b).
Proof. unfold Rmax. destruct Rle_dec; lra. Qed.

Lemma abs_square {a b} : b = - a -> Rmax a b * Rmax a b = a * a.
Proof. intros ->. unfold Rmax. destruct Rle_dec; ring. Qed.

(** Powers *)

(* The power q > 0 of a, continued by 0 to the left so that it is continuous. *)
Definition root (a q : R) : R := if Rlt_dec 0 a then exp (q * ln a) else 0.

Lemma root_nonneg a q : 0 <= root a q.
Proof. unfold root. destruct Rlt_dec; [left; apply exp_pos|lra]. Qed.

Lemma exp_root q {a} : 0 < a -> exp (q * ln a) = root a q.
Proof. unfold root. now destruct Rlt_dec. Qed.

Lemma root_sign q {a} : 0 <= a -> 0 < a /\ 0 < root a q \/ a = 0 /\ root a q = 0.
Proof. pose proof (exp_pos (q * ln a)). unfold root. destruct Rlt_dec; lra. Qed.

Lemma root_multiple n a q p : p = IZR (Z.of_nat (S n)) * q -> root a p = root a q ^ S n.
Proof.
  intros ->. unfold root. destruct Rlt_dec; [|simpl; ring].
  rewrite Rmult_assoc. now apply exp_of_multiple.
Qed.

Lemma root_spec n q {a} : 0 <= a -> 1 = IZR (Z.of_nat (S n)) * q -> root a q ^ S n = a.
Proof.
  intros H E. rewrite <- (root_multiple n a q 1 E). unfold root.
  destruct Rlt_dec; [now rewrite Rmult_1_l, exp_ln|lra].
Qed.

Lemma root_unique n m q {a b p} : 0 <= b -> b ^ S n = a ->
  1 = IZR (Z.of_nat (S n)) * q /\ p = IZR (Z.of_nat (S m)) * q -> root a p = b ^ S m.
Proof.
  intros B <- [E P]. rewrite (root_multiple m _ q p P). f_equal.
  pose proof (root_spec n q (pow_le b (S n) B) E).
  destruct (pow_order n (root_nonneg (b ^ S n) q) B) as [|[|]]; lra.
Qed.

Lemma power_exp b {a} : 0 < a -> power a b = exp (b * ln a).
Proof. unfold power. now destruct Rlt_dec. Qed.

Lemma power_whole a n : power a (IZR n) = powerRZ a n.
Proof.
  assert (E : ceil (IZR n) = IZR n) by (apply ceil_unique; [apply whole_number|lra|lra]).
  unfold power. destruct Rlt_dec; [now rewrite powerRZ_Rpower|].
  destruct Req_EM_T; [|easy]. now rewrite (eq_IZR _ _ E).
Qed.

Lemma power_root {a b} : 0 <= a -> 0 < b -> power a b = root a b.
Proof.
  intros A B. unfold power, root. destruct Rlt_dec; [easy|]. destruct Req_EM_T as [E|]; [|easy].
  replace a with 0 by lra. rewrite <- E in B. apply lt_IZR in B.
  destruct (ceilZ b); try easy. apply pow_i, Pos2Nat.is_pos.
Qed.

Lemma power_of_zero {a b} : a = 0 -> 0 < b -> power a b = 0.
Proof. intros -> B. rewrite power_root by lra. pose proof (root_sign b (Rle_refl 0)). lra. Qed.

Lemma power_zero a {b} : b = 0 -> power a b = 1.
Proof. intros ->. apply (power_whole a 0). Qed.

Lemma power_nonneg a b : a < 0 \/ 0 <= power a b.
Proof.
  destruct (Rlt_or_le a 0); [now left|right].
  unfold power. destruct Rlt_dec; [left; apply exp_pos|]. destruct Req_EM_T; [|lra].
  replace a with 0 by lra. destruct (ceilZ b); simpl; rewrite ?pow_i, ?Rinv_0 by apply Pos2Nat.is_pos; lra.
Qed.
