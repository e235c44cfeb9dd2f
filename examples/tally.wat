;; Sets $total to 8 * (n + n/2 + n/4 + ...). docs/architecture.md follows it through the compiler.
(module
  (global $total (mut i32) (i32.const 0))
  (func $times (param $x i32) (param $k i32) (result i32)
    (i32.mul (local.get $x) (local.get $k)))
  (func $tally (export "tally") (param $n i32)
    (global.set $total (i32.const 0))
    (loop $again
      (global.set $total (i32.add (global.get $total) (call $times (local.get $n) (i32.const 8))))
      (br_if $again (local.tee $n (i32.shr_u (local.get $n) (i32.const 1)))))))
