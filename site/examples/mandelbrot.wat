;; A WASI command. Run it here, or download it as an
;; executable for Linux that needs no runtime.
(module
  (import "wasi_snapshot_preview1" "fd_write"
    (func $fd_write (param i32 i32 i32 i32) (result i32)))

  ;;   0  a buffer's address and size, for fd_write
  ;;   8  the number of bytes written
  ;;  16  the shades
  ;;  64  one row of the picture
  (memory (export "memory") 1)
  (data (i32.const 16) "  ..::--==++**#@")

  (global $width i32 (i32.const 62))
  (global $height i32 (i32.const 21))
  (global $limit i32 (i32.const 30))

  (func $square (param $x f64) (result f64)
    (f64.mul (local.get $x) (local.get $x)))

  ;; Counts the steps of z = z * z + c until |z| > 2.
  (func $escape (export "escape")
    (param $cx f64) (param $cy f64) (result i32)
    (local $x f64) (local $y f64)
    (local $xx f64) (local $yy f64) (local $n i32)
    (block $out
      (loop $step
        (local.set $xx (call $square (local.get $x)))
        (local.set $yy (call $square (local.get $y)))
        (br_if $out
          (f64.gt
            (f64.add (local.get $xx) (local.get $yy))
            (f64.const 4)))
        (local.set $y
          (f64.add
            (f64.mul
              (f64.add (local.get $x) (local.get $x))
              (local.get $y))
            (local.get $cy)))
        (local.set $x
          (f64.add
            (f64.sub (local.get $xx) (local.get $yy))
            (local.get $cx)))
        (local.set $n (i32.add (local.get $n) (i32.const 1)))
        (br_if $step
          (i32.lt_u (local.get $n) (global.get $limit)))))
    (local.get $n))

  ;; Maps step i of n onto the range from low to high.
  (func $scale
    (param $i i32) (param $n i32)
    (param $low f64) (param $high f64) (result f64)
    (f64.add (local.get $low)
      (f64.div
        (f64.mul
          (f64.convert_i32_s (local.get $i))
          (f64.sub (local.get $high) (local.get $low)))
        (f64.convert_i32_s
          (i32.sub (local.get $n) (i32.const 1))))))

  (func $shade (param $steps i32) (result i32)
    (i32.load8_u offset=16
      (i32.div_u (local.get $steps) (i32.const 2))))

  (func $print (param $text i32) (param $size i32)
    (i32.store (i32.const 0) (local.get $text))
    (i32.store (i32.const 4) (local.get $size))
    (drop
      (call $fd_write
        (i32.const 1) ;; the standard output
        (i32.const 0)
        (i32.const 1)
        (i32.const 8))))

  (func $row (param $cy f64) (local $i i32)
    (loop $next
      (i32.store8 offset=64 (local.get $i)
        (call $shade
          (call $escape
            (call $scale
              (local.get $i) (global.get $width)
              (f64.const -2.1) (f64.const 0.7))
            (local.get $cy))))
      (local.set $i (i32.add (local.get $i) (i32.const 1)))
      (br_if $next
        (i32.lt_u (local.get $i) (global.get $width))))
    (i32.store8 offset=64 (local.get $i) (i32.const 10))
    (call $print
      (i32.const 64)
      (i32.add (local.get $i) (i32.const 1))))

  (func $main (export "_start") (local $j i32)
    (loop $next
      (call $row
        (call $scale
          (local.get $j) (global.get $height)
          (f64.const -1.1) (f64.const 1.1)))
      (local.set $j (i32.add (local.get $j) (i32.const 1)))
      (br_if $next
        (i32.lt_u (local.get $j) (global.get $height))))))
