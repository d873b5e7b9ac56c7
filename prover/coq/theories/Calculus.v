(* pacproof certificate, version 1 *)
(* The kernel's rules of calculus, for functions of one variable that are given by a formula. *)
Require Export Algebra.
Require Import Psatz.

Inductive formula :=
  | Argument | Constant (c : R) | Sum (f g : formula) | Product (f g : formula) | Inverse (f : formula)
  | Power (f : formula) (n : nat) | Exp (f : formula) | Ln (f : formula) | Root (f : formula) (q : R)
  | XLnX (f : formula).

Fixpoint value f x :=
  match f with
  | Argument => x
  | Constant c => c
  | Sum f g => value f x + value g x
  | Product f g => value f x * value g x
  | Inverse f => / value f x
  | Power f n => value f x ^ n
  | Exp f => exp (value f x)
  | Ln f => ln (value f x)
  | Root f q => root (value f x) q
  | XLnX f => xlnx (value f x)
  end.

Fixpoint derivative f :=
  match f with
  | Argument => Constant 1
  | Constant _ => Constant 0
  | Sum f g => Sum (derivative f) (derivative g)
  | Product f g => Sum (Product (derivative f) g) (Product f (derivative g))
  | Inverse f => Product (Product (Constant (-1)) (Power (Inverse f) 2)) (derivative f)
  | Power f n => Product (Product (Constant (IZR (Z.of_nat n))) (Power f (pred n))) (derivative f)
  | Exp f => Product (Exp f) (derivative f)
  | Ln f => Product (Inverse f) (derivative f)
  | Root f q => Product (Product (Root f q) (Product (Constant q) (Inverse f))) (derivative f)
  | XLnX f => Product (Sum (Ln f) (Constant 1)) (derivative f)
  end.

(* What makes f continuous at x or, with [smoothly], differentiable. They differ for a root and for x ln x. *)
Fixpoint regular (smoothly : bool) f x : Prop :=
  match f with
  | Argument | Constant _ => True
  | Sum f g | Product f g => regular smoothly f x /\ regular smoothly g x
  | Power f _ | Exp f => regular smoothly f x
  | Inverse f => regular smoothly f x /\ value f x <> 0
  | Ln f => regular smoothly f x /\ 0 < value f x
  | Root f q => regular smoothly f x /\ 0 < if smoothly then value f x else q
  | XLnX f => regular smoothly f x /\ 0 < if smoothly then value f x else 1
  end.

Lemma inverse_slope x : x <> 0 -> derivable_pt_lim Rinv x (-1 * (/ x) ^ 2).
Proof.
  intros H. apply derivable_pt_lim_ext with (fct_cte 1 / id)%F; [intros; apply Rmult_1_l|].
  replace (-1 * _) with ((0 * id x - 1 * fct_cte 1 x) / (id x)²) by (unfold id, fct_cte, Rsqr; now field).
  apply derivable_pt_lim_div; [apply derivable_pt_lim_const|apply derivable_pt_lim_id|easy].
Qed.

Lemma root_slope q x : 0 < x -> derivable_pt_lim (fun a => root a q) x (root x q * (q * / x)).
Proof.
  intros H. apply derivable_pt_lim_locally_ext with (comp exp (mult_real_fct q ln)) 0 (x + 1); [lra| |].
  - intros a [A _]. now apply exp_root.
  - rewrite <- exp_root by easy.
    apply derivable_pt_lim_comp; [now apply derivable_pt_lim_scal, derivable_pt_lim_ln|apply derivable_pt_lim_exp].
Qed.

Lemma xlnx_slope x : 0 < x -> derivable_pt_lim xlnx x (ln x + 1).
Proof.
  intros H. replace (ln x + 1) with (1 * ln x + id x * / x) by (unfold id; field; lra).
  apply (derivable_pt_lim_mult id ln); [apply derivable_pt_lim_id|now apply derivable_pt_lim_ln].
Qed.

Theorem derivative_spec f x : regular true f x -> derivable_pt_lim (value f) x (value (derivative f) x).
Proof.
  induction f; cbn [regular derivative value]; intros H.
  - apply derivable_pt_lim_id.
  - apply derivable_pt_lim_const.
  - apply (derivable_pt_lim_plus (value f1) (value f2)); tauto.
  - apply (derivable_pt_lim_mult (value f1) (value f2)); tauto.
  - apply (derivable_pt_lim_comp (value f) Rinv); [|apply inverse_slope]; tauto.
  - rewrite <- INR_IZR_INZ.
    apply (derivable_pt_lim_comp (value f) (fun a => a ^ n)); [tauto|apply derivable_pt_lim_pow].
  - apply (derivable_pt_lim_comp (value f) exp); [tauto|apply derivable_pt_lim_exp].
  - apply (derivable_pt_lim_comp (value f) ln); [|apply derivable_pt_lim_ln]; tauto.
  - apply (derivable_pt_lim_comp (value f) (fun a => root a q)); [|apply root_slope]; tauto.
  - apply (derivable_pt_lim_comp (value f) xlnx); [|apply xlnx_slope]; tauto.
Qed.

Lemma derivative_regular f x : regular true f x -> regular true (derivative f) x.
Proof. induction f; cbn; intuition lra. Qed.

Lemma slope_continuous {f x l} : derivable_pt_lim f x l -> continuity_pt f x.
Proof. intros H. apply derivable_continuous_pt. now exists l. Qed.

Lemma root_continuous q x : 0 < q -> continuity_pt (fun a => root a q) x.
Proof.
  intros Q. destruct (Rlt_dec 0 x) as [X|X]; [exact (slope_continuous (root_slope q x X))|].
  intros e E. exists (exp (ln e / q)). split; [apply exp_pos|]. intros a [_ A%Rabs_def2]. cbn. unfold R_dist, root.
  destruct (Rlt_dec 0 x); [easy|]. rewrite Rminus_0_r. destruct Rlt_dec; [|now rewrite Rabs_R0].
  rewrite Rabs_pos_eq, <- (exp_ln e) by (easy || (left; apply exp_pos)). apply exp_increasing.
  replace (ln e) with (q * ln (exp (ln e / q))) by (rewrite ln_exp; field; lra).
  apply Rmult_lt_compat_l, ln_increasing; lra.
Qed.

Lemma xlnx_small a : a <= 1 -> - 2 * root a (1 / 2) <= xlnx a <= 0.
Proof.
  intros A. unfold root, xlnx. destruct (Rlt_dec 0 a) as [P|].
  - set (h := 1 / 2 * ln a). pose proof (exp_pos h).
    assert (a = exp h * exp h) by (rewrite <- exp_plus, <- (exp_ln a P); f_equal; unfold h; lra).
    assert (ln a <= 0) by (destruct (exp_order (exp_ln a P) exp_0) as [|[|]]; lra).
    pose proof (exp_above_tangent exp_0 (eq_refl (exp h))). replace (ln a) with (2 * h) in * by (unfold h; lra). nra.
  - unfold ln. destruct Rlt_dec; [easy|lra].
Qed.

Lemma xlnx_continuous x : continuity_pt xlnx x.
Proof.
  destruct (Rlt_dec 0 x) as [X|X]; [exact (slope_continuous (xlnx_slope x X))|].
  assert (Z : root x (1 / 2) = 0) by (unfold root; now destruct Rlt_dec).
  intros e E. destruct (root_continuous (1 / 2) x ltac:(lra) (e / 2) ltac:(lra)) as (d & D & near).
  exists (Rmin d 1). split; [apply Rmin_pos; lra|]. intros a [other [A B]%Rmin_Rgt].
  specialize (near a (conj other A)). apply Rabs_def2 in near, B.
  pose proof (xlnx_small a). pose proof (xlnx_small x). apply Rabs_def1; lra.
Qed.

Theorem regular_continuous f x : regular false f x -> continuity_pt (value f) x.
Proof.
  induction f; cbn [regular value]; intros H.
  - exact (slope_continuous (derivable_pt_lim_id x)).
  - exact (slope_continuous (derivable_pt_lim_const c x)).
  - apply (continuity_pt_plus (value f1) (value f2)); tauto.
  - apply (continuity_pt_mult (value f1) (value f2)); tauto.
  - apply (continuity_pt_inv (value f)); tauto.
  - apply (continuity_pt_comp (value f) _ x (IHf H) (slope_continuous (derivable_pt_lim_pow _ n))).
  - apply (continuity_pt_comp (value f) _ x (IHf H) (slope_continuous (derivable_pt_lim_exp _))).
  - apply (continuity_pt_comp (value f) ln); [|eapply slope_continuous, derivable_pt_lim_ln]; tauto.
  - apply (continuity_pt_comp (value f) (fun a => root a q)); [|apply root_continuous]; tauto.
  - apply (continuity_pt_comp (value f) xlnx); [tauto|apply xlnx_continuous].
Qed.

Lemma mean_value f a b : a < b -> continuity_pt (value f) a -> continuity_pt (value f) b ->
  (forall y, a < y < b -> regular true f y) ->
  exists y, a < y < b /\ value f b - value f a = value (derivative f) y * (b - a).
Proof.
  intros L A B smooth.
  destruct (MVT (value f) id a b (fun y Y => exist _ _ (derivative_spec f y (smooth y Y)))
    (fun y _ => derivable_pt_id y) L) as (y & Y & E).
  - intros y [[| <-] [| ->]]; try easy. now apply (slope_continuous (derivative_spec f y (smooth y ltac:(easy)))).
  - intros y _. apply derivable_continuous_pt, derivable_pt_id.
  - exists y. rewrite derive_pt_id in E. cbn in E. unfold id in E. split; lra.
Qed.

Definition below (strictly : bool) := if strictly then Rlt else Rle.

(* The rule `monotone`, on one side of its anchor: f rises from a to b if [side] is 1, and falls if it is -1. *)
Theorem monotone strictly side f {a b} : a < b -> regular false f a -> regular false f b ->
  (forall y, a < y -> y < b -> regular true f y /\ below strictly 0 (side * value (derivative f) y)) ->
  below strictly 0 (side * (value f b - value f a)).
Proof.
  intros L A%regular_continuous B%regular_continuous slope.
  destruct (mean_value f a b L A B) as (y & [Y1 Y2] & ->); [intros y []; now apply slope|].
  destruct (slope y Y1 Y2) as [_ H]. destruct strictly; cbn in *; nra.
Qed.

(* The rule `concave`: between a and b, f is above one of its values there. *)
Theorem concave strictly f {a x b} : a < x -> x < b -> regular false f a -> regular false f b ->
  (forall y, a < y -> y < b -> regular true f y /\ below strictly 0 (-1 * value (derivative (derivative f)) y)) ->
  below strictly (value f a) (value f x) \/ below strictly (value f b) (value f x).
Proof.
  intros L1 L2 A%regular_continuous B%regular_continuous bend.
  assert (smooth : forall y, a < y < b -> regular true f y) by (intros y []; now apply bend).
  assert (smoother : forall y, a < y < b -> regular true (derivative f) y) by auto using derivative_regular.
  pose proof (slope_continuous (derivative_spec f x (smooth x (conj L1 L2)))) as X.
  destruct (mean_value f a x L1 A X) as (u & U & left); [intros; apply smooth; lra|].
  destruct (mean_value f x b L2 X B) as (v & V & right); [intros; apply smooth; lra|].
  destruct (mean_value (derivative f) u v) as (y & Y & E);
    try (eapply slope_continuous, derivative_spec); try (intros; apply smoother); try lra.
  destruct (bend y) as [_ H]; try lra.
  assert (below strictly (value (derivative f) v) (value (derivative f) u)) as falls
    by (clear - Y E H; destruct strictly; cbn in *; nra).
  clear - U V left right falls.
  destruct (Rlt_dec 0 (value (derivative f) u)); [left|right]; destruct strictly; cbn in *; nra.
Qed.
