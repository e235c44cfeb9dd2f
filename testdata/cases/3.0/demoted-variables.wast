;; Variables that change inside deeply nested loops would need a parameter on every
;; header, and are kept in stack slots instead. Those that are named first use up
;; the budget for that; the others are of every type.
(module
  (type $answer (func (result i32)))
  (tag $error (param i32))
  (func $one (type $answer) i32.const 1)
  (func $two (type $answer) i32.const 2)
  (elem declare func $one $two)

  (func $caught (param i32) (result exnref)
    (block (result exnref) (try_table (catch_all_ref 0) (throw $error (local.get 0))) unreachable))
  (func $payload (param exnref) (result i32)
    (block (result i32) (try_table (catch $error 0) (throw_ref (local.get 0))) unreachable))

  (func (export "f") (param $left i32) (param $extern externref) (result i32 i32 i32 f32 i64 i32 i32 i32 externref)
    (local i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)
    (local $a i32) (local $b i32) (local $wide i64) (local $float f32) (local $double f64) (local $vector v128)
    (local $function (ref null $answer)) (local $first exnref) (local $kept externref)
    loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop
    loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop
    loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop
    loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop
    loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop
    loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop
    loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop
    loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop
    loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop
    loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop loop
      (local.set 2 (local.get 3)) (local.set 3 (local.get 4)) (local.set 4 (local.get 5)) (local.set 5 (local.get 6))
      (local.set 6 (local.get 7)) (local.set 7 (local.get 8)) (local.set 8 (local.get 9)) (local.set 9 (local.get 10))
      (local.set 10 (local.get 11)) (local.set 11 (local.get 12)) (local.set 12 (local.get 13)) (local.set 13 (local.get 14))
      (local.set 14 (local.get 15)) (local.set 15 (local.get 16)) (local.set 16 (local.get 17)) (local.set 17 (local.get 18))
      (local.set 18 (local.get 19)) (local.set 19 (local.get 20)) (local.set 20 (local.get 21)) (local.set 21 (local.get 22))
      (local.set 22 (local.get 23)) (local.set 23 (local.get 24)) (local.set 24 (local.get 25)) (local.set 25 (local.get 26))
      (local.set 26 (local.get 27)) (local.set 27 (local.get 28)) (local.set 28 (local.get 29)) (local.set 29 (local.get 30))
      (local.set 30 (local.get 31)) (local.set 31 (local.get 32)) (local.set 32 (local.get 33)) (local.set 33 (local.get 34))
      (local.set 34 (local.get 35)) (local.set 35 (local.get 36)) (local.set 36 (local.get 37)) (local.set 37 (local.get 38))
      (local.set 38 (local.get 39)) (local.set 39 (local.get 40)) (local.set 40 (local.get 41)) (local.set 41 (local.get $left))
      local.get $a (i32.add (local.get $b) (local.get $left)) local.set $a local.set $b
      (local.set $wide (i64.add (local.get $wide) (i64.const 0x100000001)))
      (local.set $float (f32.reinterpret_i32 (i32.add (i32.reinterpret_f32 (local.get $float)) (i32.const 1))))
      (local.set $double (f64.add (local.get $double) (f64.const 1)))
      (local.set $vector (i32x4.add (local.get $vector) (v128.const i32x4 1 2 3 4)))
      (local.set $function (select (result (ref $answer)) (ref.func $one) (ref.func $two) (ref.is_null (local.get $function))))
      (if (ref.is_null (local.get $first)) (then (local.set $first (call $caught (local.get $left)))))
      (drop (call $caught (i32.const -1))) ;; garbage, which must not take $first with it
      (if (local.get $left) (then (local.set $kept (local.get $extern))))
      (local.set $left (i32.sub (local.get $left) (i32.const 1)))
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end (br_if 0 (local.get $left)) end
    (i32.sub (local.get $a) (local.get $b))
    (local.get 2)
    (i32.wrap_i64 (local.get $wide))
    (local.get $float)
    (i64.reinterpret_f64 (local.get $double))
    (i32x4.extract_lane 3 (local.get $vector))
    (call_ref $answer (local.get $function))
    (call $payload (local.get $first))
    (local.get $kept)))

(assert_return (invoke "f" (i32.const 1) (ref.extern 7))
  (i32.const 1) (i32.const 0) (i32.const 1) (f32.const 0x1p-149) (i64.const 0x3ff0000000000000)
  (i32.const 4) (i32.const 1) (i32.const 1) (ref.extern 7))
(assert_return (invoke "f" (i32.const 5000) (ref.extern 7))
  (i32.const -2500) (i32.const 40) (i32.const 5000) (f32.const 0x1388p-149) (i64.const 0x40b3880000000000)
  (i32.const 20000) (i32.const 2) (i32.const 5000) (ref.extern 7))
