(* One throw of a fair coin, seen at time 1. So spaces exist, and the laws that statements assume can hold. *)
From Pacproof Require Import Rules.

Definition coin : Space.
Proof.
  refine {| outcomes := true :: false :: nil; chance _ := 1 / 2;
            seen t b := if Rle_dec 1 t then Nat.b2n b else 0%nat |}.
  - intros []; simpl; auto.
  - repeat constructor; simpl; intuition discriminate.
  - intros; lra.
  - simpl; lra.
  - intros s t a b order. destruct (Rle_dec 1 s), (Rle_dec 1 t); auto; lra.
Defined.

Definition heads (b : coin) : R := if b then 1 else 0.

Lemma before (X : coin -> R) o : Mean 0 X o = (X true + X false) / 2.
Proof.
  unfold Mean, weight, same. simpl. destruct Rle_dec; [lra|]. rewrite !Ind_true by easy. field.
Qed.

Lemma after (X : coin -> R) o : Mean 1 X o = X o.
Proof.
  unfold Mean, weight, same. simpl. destruct Rle_dec; [|lra].
  destruct o; simpl; rewrite (Ind_true (_ = _) eq_refl), Ind_false by discriminate; field.
Qed.

Example one_throw o : Binomial heads 1 (1 / 2) 0 o.
Proof.
  split; [lra|]. exists 1%nat. split; [easy|]. intros f. rewrite before. simpl.
  replace (0 / 1) with 0 by lra. replace ((0 + 1) / 1) with 1 by lra. lra.
Qed.

Example not_independent_of_itself : ~ Independent heads 0 1 true.
Proof. intros law. specialize (law (fun x => x)). cbv beta in law. rewrite before, after in law. simpl in law. lra. Qed.

Example three_terms f : Total 3 f = f 1 + f 2 + f 3.
Proof.
  replace 3 with (INR 3) at 1 by (simpl; lra). rewrite Total_first. simpl.
  replace (1 + 1 + 1) with 3 by lra. replace (1 + 1) with 2 by lra. lra.
Qed.
