;; The standard input is a listening socket, and the standard error an empty pipe to read from.
;; The exit status is the number of the first check that fails.
(module
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (import "wasi_snapshot_preview1" "proc_raise" (func $raise (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_fdstat_get" (func $stat (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_fdstat_set_flags" (func $set_flags (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_fdstat_set_rights" (func $set_rights (param i32 i64 i64) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "sock_accept" (func $accept (param i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "sock_recv" (func $recv (param i32 i32 i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "sock_send" (func $send (param i32 i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "sock_shutdown" (func $shutdown (param i32 i32) (result i32)))
  (memory 1)
  (data (i32.const 0) "\40\00\00\00\04\00\00\00") ;; an iovec
  (global $checks (mut i32) (i32.const 0))
  (func $is (param i32 i32)
    (global.set $checks (i32.add (global.get $checks) (i32.const 1)))
    (if (i32.ne (local.get 0) (local.get 1)) (then (call $exit (global.get $checks)))))
  (func $ok (param i32) (call $is (local.get 0) (i32.const 0)))

  (func (export "_start") (local $socket i32)
    (call $ok (call $set_flags (i32.const 2) (i32.const 4)))
    (call $is (call $read (i32.const 2) (i32.const 0) (i32.const 1) (i32.const 8)) (i32.const 6)) ;; again

    (call $ok (call $accept (i32.const 0) (i32.const 0) (i32.const 8)))
    (local.set $socket (i32.load (i32.const 8)))
    (call $ok (call $stat (local.get $socket) (i32.const 16)))
    (call $is (i32.load8_u (i32.const 16)) (i32.const 6))

    ;; 299 clocks that are due, and then the socket.
    (i32.store8 (i32.const 15384) (i32.const 1))
    (i32.store (i32.const 15392) (local.get $socket))
    (call $ok (call $poll (i32.const 1024) (i32.const 20000) (i32.const 300) (i32.const 8)))
    (call $is (i32.load (i32.const 8)) (i32.const 300))
    (call $is (i32.load (i32.const 29584)) (i32.const 4)) ;; the bytes that wait

    (call $ok (call $recv (local.get $socket) (i32.const 0) (i32.const 1) (i32.const 1) (i32.const 8) (i32.const 12))) ;; peek
    (call $ok (call $send (local.get $socket) (i32.const 0) (i32.const 1) (i32.const 0) (i32.const 8)))
    (call $ok (call $recv (local.get $socket) (i32.const 0) (i32.const 1) (i32.const 2) (i32.const 8) (i32.const 12)))
    (call $ok (call $send (local.get $socket) (i32.const 0) (i32.const 1) (i32.const 0) (i32.const 8)))
    (call $ok (call $shutdown (local.get $socket) (i32.const 2)))
    (call $is (call $send (local.get $socket) (i32.const 0) (i32.const 1) (i32.const 0) (i32.const 8)) (i32.const 64)) ;; pipe

    (call $ok (call $set_rights (local.get $socket) (i64.const 0) (i64.const 0)))
    (call $is (call $read (local.get $socket) (i32.const 0) (i32.const 1) (i32.const 8)) (i32.const 8)) ;; badf, as in process
    (call $is (call $set_rights (local.get $socket) (i64.const 2) (i64.const 0)) (i32.const 76))
    (call $ok (call $raise (i32.const 15)))))
