;; Step through the passes on the right. Hover over
;; any instruction to see where it came from.
(module
  (memory (export "memory") 1)
  (global $total (mut i32) (i32.const 0))
  (data (i32.const 0) "pixel values")

  (func $min (param $a i32) (param $b i32) (result i32)
    (select (local.get $a) (local.get $b)
      (i32.lt_u (local.get $a) (local.get $b))))

  ;; Scales n bytes, and returns their new sum.
  (func $brighten (export "brighten")
    (param $p i32) (param $n i32) (param $gain i32)
    (result i32) (local $x i32)
    (loop $next
      (local.set $x
        (call $min
          (i32.div_u
            (i32.mul
              (i32.load8_u (local.get $p))
              (i32.add (local.get $gain) (i32.const 8)))
            (i32.const 8))
          (i32.const 255)))
      (i32.store8 (local.get $p) (local.get $x))
      (global.set $total
        (i32.add (global.get $total) (local.get $x)))
      (local.set $p (i32.add (local.get $p) (i32.const 1)))
      (local.set $n (i32.sub (local.get $n) (i32.const 1)))
      (br_if $next (local.get $n)))
    (global.get $total)))
