(* pacproof certificate, version 1 *)
(* All that the statement of a lemma uses beyond Vocabulary.v. *)
Require Export Vocabulary.
Require Import List.

(** Indices are real numbers that are whole *)

Definition among (x low high : R) : Prop := whole x /\ low <= x <= high.

Definition All (n : R) (P : R -> Prop) : Prop := forall i, among i 1 n -> P i.

Fixpoint first (k : nat) (f : R -> R) : R :=
  match k with O => 0 | S j => first j f + f (INR k) end.

(* f 1 + ... + f n *)
Definition Total (n : R) (f : R -> R) : R := first (Z.to_nat (Int_part n)) f.

(* 1 if P holds, and 0 if not. *)
Definition Ind (P : Prop) : R := if ClassicalDedekindReals.sig_not_dec P then 1 else 0.

(** A finite filtered probability space *)

Definition sum {A} (l : list A) (f : A -> R) : R := fold_right (fun a rest => f a + rest) 0 l.

Record Space := {
  outcome :> Type;
  outcomes : list outcome;
  listed : forall o, In o outcomes;
  listed_once : NoDup outcomes;
  chance : outcome -> R;
  possible : forall o, 0 < chance o;
  certain : sum outcomes chance = 1;
  (* What has been seen by a time. Nothing is forgotten. *)
  seen : R -> outcome -> nat;
  remembers : forall s t a b, s <= t -> seen t a = seen t b -> seen s a = seen s b }.

Section Chance.
Context {Ω : Space}.

Definition same (time : R) (a b : Ω) : Prop := seen Ω time a = seen Ω time b.

Definition known (time : R) (X : Ω -> R) : Prop := forall a b, same time a b -> X b = X a.

(* P holds on every outcome that cannot be told from o at a time. *)
Definition Given (time : R) (o : Ω) (P : Ω -> Prop) : Prop := forall b, same time o b -> P b.

Definition weight (time : R) (o b : Ω) : R := Ind (same time o b) * chance Ω b.

(* The expectation of X, given what the outcome o has shown by a time. *)
Definition Mean (time : R) (X : Ω -> R) (o : Ω) : R :=
  sum (outcomes Ω) (fun b => X b * weight time o b) / sum (outcomes Ω) (weight time o).

Definition Pr (time : R) (A : Ω -> Prop) (o : Ω) : R := Mean time (fun b => Ind (A b)) o.

(* The law of X is the same given a later time as given an earlier one. *)
Definition Independent (X : Ω -> R) (earlier later : R) (o : Ω) : Prop :=
  forall f : R -> R, Mean later (fun b => f (X b)) o = Mean earlier (fun b => f (X b)) o.

(* The expectation of f (heads), after k independent throws that each show heads with chance p. *)
Fixpoint throws (k : nat) (p : R) (f : R -> R) : R :=
  match k with
  | O => f 0
  | S j => (1 - p) * throws j p f + p * throws j p (fun heads => f (heads + 1))
  end.

(* Given a time, X has the law of the share of heads in n such throws. *)
Definition Binomial (X : Ω -> R) (n p time : R) (o : Ω) : Prop :=
  0 <= p <= 1 /\ exists k, n = INR k /\
  forall f : R -> R, Mean time (fun b => f (X b)) o = throws k p (fun heads => f (heads / n)).

End Chance.

(* What FromClass is: a relation between an error, a sample error, m, d, a time and an outcome. It is not defined here.
   A statement that mentions it holds for every such relation of which the cited theorems are true. *)
Definition Relation (Ω : Space) : Type := (Ω -> R) -> (Ω -> R) -> R -> R -> R -> Ω -> Prop.
