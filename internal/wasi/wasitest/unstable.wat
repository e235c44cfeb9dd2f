;; wasi_unstable is more than another name: its whence is 0 current, 1 end, 2 start, and its filestat and
;; subscription have 56 bytes.
;; The exit status is the number of the check that failed.
(module
  (import "wasi_unstable" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (import "wasi_unstable" "fd_seek" (func $seek (param i32 i64 i32 i32) (result i32)))
  (import "wasi_unstable" "fd_filestat_get" (func $stat (param i32 i32) (result i32)))
  (import "wasi_unstable" "path_filestat_get" (func $stat_path (param i32 i32 i32 i32 i32) (result i32)))
  (import "wasi_unstable" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
  (import "wasi_unstable" "proc_exit" (func $exit (param i32)))
  (memory (export "memory") 1)
  (data (i32.const 16) "ten-numbers")
  (data (i32.const 120) "\07") ;; just past the filestat at 64

  (func $check (param $number i32) (param $holds i32)
    (if (i32.eqz (local.get $holds)) (then (call $exit (local.get $number)))))

  (func $seeks (param $offset i64) (param $whence i32) (param $to i64) (result i32)
    (i32.and
      (i32.eqz (call $seek (i32.load (i32.const 0)) (local.get $offset) (local.get $whence) (i32.const 8)))
      (i64.eq (i64.load (i32.const 8)) (local.get $to))))

  (func (export "_start")
    ;; In the first folder, with the rights to read, seek, tell and stat.
    (call $check (i32.const 11) (i32.eqz (call $open (i32.const 3) (i32.const 0) (i32.const 16) (i32.const 11)
      (i32.const 0) (i64.const 0x200026) (i64.const 0) (i32.const 0) (i32.const 0))))
    (call $check (i32.const 12) (call $seeks (i64.const 3) (i32.const 2) (i64.const 3)))
    (call $check (i32.const 13) (call $seeks (i64.const 2) (i32.const 0) (i64.const 5)))
    (call $check (i32.const 14) (call $seeks (i64.const -1) (i32.const 1) (i64.const 9)))
    (call $check (i32.const 15) (i32.eqz (call $stat (i32.load (i32.const 0)) (i32.const 64))))
    (call $check (i32.const 16) (i32.eq (i32.load offset=20 (i32.const 64)) (i32.const 1))) ;; links
    (call $check (i32.const 17) (i64.eq (i64.load offset=24 (i32.const 64)) (i64.const 10))) ;; size
    (call $check (i32.const 18) (i64.eq (i64.load (i32.const 120)) (i64.const 7)))
    (call $check (i32.const 19) (i32.eqz (call $stat_path (i32.const 3) (i32.const 0) (i32.const 16) (i32.const 11) (i32.const 128))))
    (call $check (i32.const 20) (i64.eq (i64.load offset=24 (i32.const 128)) (i64.const 10)))

    ;; Two timeouts, at 256 and 312: user data, tag, identifier, clock, nanoseconds. Only the second ends.
    (i64.store (i32.const 256) (i64.const 1))
    (i64.store (i32.const 272) (i64.const 99))
    (i32.store (i32.const 280) (i32.const 1))
    (i64.store (i32.const 288) (i64.const 10_000_000_000))
    (i64.store (i32.const 312) (i64.const 2))
    (i64.store (i32.const 328) (i64.const 99))
    (i32.store (i32.const 336) (i32.const 1))
    (i64.store (i32.const 344) (i64.const 1000))
    (call $check (i32.const 21) (i32.eqz (call $poll (i32.const 256) (i32.const 512) (i32.const 2) (i32.const 8))))
    (call $check (i32.const 22) (i32.eq (i32.load (i32.const 8)) (i32.const 1)))
    (call $check (i32.const 23) (i64.eq (i64.load (i32.const 512)) (i64.const 2)))
    (call $check (i32.const 24) (i32.eqz (i32.load16_u (i32.const 520))))))
