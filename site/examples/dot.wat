;; The dot product of n floats at $a and $b, four at a time.
(module
  (memory 1)
  (data (i32.const 0) ;; 1 to 8, then eight halves
    "\00\00\80\3f\00\00\00\40\00\00\40\40\00\00\80\40"
    "\00\00\a0\40\00\00\c0\40\00\00\e0\40\00\00\00\41"
    "\00\00\00\3f\00\00\00\3f\00\00\00\3f\00\00\00\3f"
    "\00\00\00\3f\00\00\00\3f\00\00\00\3f\00\00\00\3f")

  (func $dot (export "dot")
    (param $a i32) (param $b i32) (param $n i32)
    (result f32) (local $sum v128)
    (loop $next
      (local.set $sum
        (f32x4.add (local.get $sum)
          (f32x4.mul
            (v128.load (local.get $a))
            (v128.load (local.get $b)))))
      (local.set $a (i32.add (local.get $a) (i32.const 16)))
      (local.set $b (i32.add (local.get $b) (i32.const 16)))
      (local.set $n (i32.sub (local.get $n) (i32.const 4)))
      (br_if $next (i32.gt_s (local.get $n) (i32.const 0))))
    (f32.add
      (f32.add
        (f32x4.extract_lane 0 (local.get $sum))
        (f32x4.extract_lane 1 (local.get $sum)))
      (f32.add
        (f32x4.extract_lane 2 (local.get $sum))
        (f32x4.extract_lane 3 (local.get $sum))))))
