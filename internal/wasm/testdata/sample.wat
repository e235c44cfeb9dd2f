;; Every section, and every kind of immediate. Commentaire accentué.
(module $sample
  (type $unary (func (param i32) (result i32)))
  (import "env" "log" (func $log (param i32)))
  (import "env" "base" (global $base i32))
  (table $funcs 4 8 funcref)
  (table $typed i64 2 (ref $unary) (ref.func $double))
  (memory $small 1 2)
  (memory $big i64 1)
  (tag $oops (param i32))
  (global $count (mut i64) (i64.const -1))
  (global $top i32 (i32.add (global.get $base) (i32.const 0x1_000)))
  (export "main" (func $main))
  (start $init)
  (elem (i32.const 0) $double $init)
  (elem $later funcref (ref.null func) (item ref.func $double))
  (data (global.get $base) "hello\n\00\u{e9}")
  (data $blob "passive")

  (func $double (type $unary) (i32.shl (local.get 0) (i32.const 1)))

  (func $init
    (memory.init $blob (i32.const 0) (i32.const 0) (i32.const 7))
    (data.drop $blob)
    (memory.copy $big $small (i64.const 0) (i32.const 0) (i32.const 7))
    (drop (memory.grow $big (i64.const 1)))
    (table.init $funcs $later (i32.const 2) (i32.const 0) (i32.const 2))
    (elem.drop $later)
    (table.copy (i32.const 0) (i32.const 1) (table.size $funcs)))

  (func $main (param $n i32) (result i32) (local $v v128) (local $f (ref $unary))
    (local.set $f (table.get $typed (i64.const 0)))
    (local.set $v (v128.load32_lane $big offset=8 align=2 3 (i64.const 0) (v128.const f32x4 1 -0x1p-2 inf nan:0x1)))
    (call $log (i8x16.extract_lane_s 15
      (i8x16.shuffle 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 31 (local.get $v) (local.get $v))))
    (f64.store (i32.const 16) (select (result f64) (f64.const 1.5) (f64.promote_f32 (f32.const 2)) (local.get $n)))
    block $out
      loop $again
        (br_table $again $out $out (local.tee $n (i32.sub (local.get $n) (i32.const 1))))
      end
    end $out
    (global.set $count (i64.const 0x7fff_ffff_ffff))
    (block $caught (result i32)
      (try_table (result i32) (catch $oops $caught)
        (if (result i32) (local.get $n)
          (then (throw $oops (call_ref $unary (i32.const 1) (local.get $f))))
          (else (call_indirect (type $unary) (call $double (i32.const 2)) (i32.const 0))))))
    (; a (; nested ;) comment ;)
    return_call $double))
