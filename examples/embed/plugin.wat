;; A plugin that rewrites text in place. A real one would come from C, Rust or Go.
(module
  (import "env" "log" (func $log (param $address i32) (param $size i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "shouting")
  (global $free (mut i32) (i32.const 16))

  (func $allocate (export "allocate") (param $size i32) (result i32)
    (global.get $free)
    (global.set $free (i32.add (global.get $free) (local.get $size))))

  (func $upper (param $c i32) (result i32)
    (select
      (i32.sub (local.get $c) (i32.const 32))
      (local.get $c)
      (i32.lt_u (i32.sub (local.get $c) (i32.const 97)) (i32.const 26))))

  (func $shout (export "shout") (param $at i32) (param $size i32)
    (call $log (i32.const 0) (i32.const 8))
    (block $done
      (loop $next
        (br_if $done (i32.eqz (local.get $size)))
        (i32.store8 (local.get $at) (call $upper (i32.load8_u (local.get $at))))
        (local.set $at (i32.add (local.get $at) (i32.const 1)))
        (local.set $size (i32.sub (local.get $size) (i32.const 1)))
        (br $next)))))
