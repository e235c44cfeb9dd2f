;; A library with one import, a memory and a function that can trap.
(module
  (import "env" "report" (func $report (param i32)))
  (memory (export "memory") 1)

  ;; Returns the mean of $count 32-bit integers.
  (func $mean (export "mean") (param $at i32) (param $count i32) (result i32)
    (local $i i32) (local $sum i32) (local $mean i32)
    (loop $next
      (if (i32.lt_u (local.get $i) (local.get $count))
        (then
          (local.set $sum (i32.add (local.get $sum) (i32.load (local.get $at))))
          (local.set $at (i32.add (local.get $at) (i32.const 4)))
          (local.set $i (i32.add (local.get $i) (i32.const 1)))
          (br $next))))
    (local.set $mean (i32.div_s (local.get $sum) (local.get $count)))
    (call $report (local.get $count))
    (local.get $mean)))
