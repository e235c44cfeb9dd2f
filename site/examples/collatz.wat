;; A loop with a choice in it: a gamma within a theta.
;; From 0 it never reaches 1. Run that, and press Stop.
(module
  (func $collatz (export "collatz")
    (param $n i64) (result i32) (local $steps i32)
    (loop $step
      (local.set $n
        (if (result i64)
          (i64.eqz (i64.and (local.get $n) (i64.const 1)))
          (then (i64.div_s (local.get $n) (i64.const 2)))
          (else
            (i64.add
              (i64.mul (local.get $n) (i64.const 3))
              (i64.const 1)))))
      (local.set $steps
        (i32.add (local.get $steps) (i32.const 1)))
      (br_if $step (i64.ne (local.get $n) (i64.const 1))))
    (local.get $steps)))
