(* pacproof certificate, version 1 *)
(* All that a statement uses beyond Coq's standard library. *)
Require Export Reals.
Open Scope R_scope.

Definition whole (x : R) : Prop := exists n : Z, x = IZR n.

(* [up x] is the least integer above x. *)
Definition ceilZ (x : R) : Z := 1 - up (- x).
Definition ceil (x : R) : R := IZR (ceilZ x).

(* 0^0 is 1. Like / and ln, this has a value everywhere, so a statement says that it is used only where it means one. *)
Definition power (a b : R) : R :=
  if Rlt_dec 0 a then exp (b * ln a)
  else if Req_EM_T (ceil b) b then powerRZ a (ceilZ b)
  else 0.
