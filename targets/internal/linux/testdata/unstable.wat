;; The standard input is a file of ten bytes. The result is the number of the first check that fails, or 0.
(module
  (import "wasi_unstable" "fd_seek" (func $seek (param i32 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_seek" (func $newer_seek (param i32 i64 i32 i32) (result i32)))
  (import "wasi_unstable" "fd_filestat_get" (func $stat (param i32 i32) (result i32)))
  (import "wasi_unstable" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
  (memory 1)
  (data (i32.const 120) "\07") ;; just past the filestat at 64
  ;; Subscriptions of 56 bytes: a clock that is years away, one that is 1 ns away, and the standard input.
  (data (i32.const 256) "\01") (data (i32.const 280) "\01") (data (i32.const 295) "\01")
  (data (i32.const 312) "\02") (data (i32.const 328) "\63") (data (i32.const 336) "\01") (data (i32.const 344) "\01")
  (data (i32.const 368) "\03") (data (i32.const 376) "\01")
  (global $checks (mut i32) (i32.const 0))
  (global $failed (mut i32) (i32.const 0))

  (func $holds (param $errno i32) (param $address i32) (param $want i32)
    (global.set $checks (i32.add (global.get $checks) (i32.const 1)))
    (br_if 0 (global.get $failed))
    (if (i32.or (local.get $errno) (i32.ne (i32.load (local.get $address)) (local.get $want)))
      (then (global.set $failed (global.get $checks)))))

  (func (export "main") (result i32)
    (call $holds (call $seek (i32.const 0) (i64.const 3) (i32.const 2) (i32.const 8)) (i32.const 8) (i32.const 3))
    (call $holds (call $seek (i32.const 0) (i64.const 2) (i32.const 0) (i32.const 8)) (i32.const 8) (i32.const 5))
    (call $holds (call $seek (i32.const 0) (i64.const -1) (i32.const 1) (i32.const 8)) (i32.const 8) (i32.const 9))
    (call $holds (call $newer_seek (i32.const 0) (i64.const 2) (i32.const 0) (i32.const 8)) (i32.const 8) (i32.const 2))

    (call $holds (call $stat (i32.const 0) (i32.const 64)) (i32.const 84) (i32.const 1)) ;; links
    (call $holds (i32.const 0) (i32.const 88) (i32.const 10)) ;; size
    (call $holds (i32.const 0) (i32.const 120) (i32.const 7))

    (call $holds (call $poll (i32.const 256) (i32.const 512) (i32.const 2) (i32.const 8)) (i32.const 8) (i32.const 1))
    (call $holds (i32.load16_u (i32.const 520)) (i32.const 512) (i32.const 2))
    (call $holds (call $poll (i32.const 368) (i32.const 512) (i32.const 1) (i32.const 8)) (i32.const 528) (i32.const 8)) ;; the bytes left
    (global.get $failed)))
