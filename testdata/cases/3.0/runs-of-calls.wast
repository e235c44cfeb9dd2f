;; Calls in a row of one function with many parameters, and the same results, become a loop.
(module
  (type $wide (func
    (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32) (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)
    (result i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32) (result i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
  (tag $error (param i32))

  ;; Moves the first value to the end, plus one. It throws a value over 100.
  (func $turn (type $wide)
    (if (i32.gt_u (local.get 0) (i32.const 100)) (then (throw $error (local.get 0))))
    local.get 1 local.get 2 local.get 3 local.get 4 local.get 5 local.get 6 local.get 7 local.get 8
    local.get 9 local.get 10 local.get 11 local.get 12 local.get 13 local.get 14 local.get 15 local.get 16
    local.get 17 local.get 18 local.get 19 local.get 20 local.get 21 local.get 22 local.get 23 local.get 24
    local.get 25 local.get 26 local.get 27 local.get 28 local.get 29 local.get 30 local.get 31
    (i32.add (local.get 0) (i32.const 1)))
  (func $other (type $wide)
    local.get 0 local.get 1 local.get 2 local.get 3 local.get 4 local.get 5 local.get 6 local.get 7
    local.get 8 local.get 9 local.get 10 local.get 11 local.get 12 local.get 13 local.get 14 local.get 15
    local.get 16 local.get 17 local.get 18 local.get 19 local.get 20 local.get 21 local.get 22 local.get 23
    local.get 24 local.get 25 local.get 26 local.get 27 local.get 28 local.get 29 local.get 30
    (i32.mul (local.get 31) (i32.const 10)))

  (func (export "f") (param i32) (result i32 i32 i32)
    (block (result i32)
      (try_table (catch $error 0)
        i32.const 1 i32.const 2 local.get 0
        i32.const 4 i32.const 5 i32.const 6 i32.const 7 i32.const 8 i32.const 9 i32.const 10 i32.const 11
        i32.const 12 i32.const 13 i32.const 14 i32.const 15 i32.const 16 i32.const 17 i32.const 18 i32.const 19
        i32.const 20 i32.const 21 i32.const 22 i32.const 23 i32.const 24 i32.const 25 i32.const 26 i32.const 27
        i32.const 28 i32.const 29 i32.const 30 i32.const 31 i32.const 32
        call $turn call $turn call $turn call $turn call $other call $other call $turn
        return)
      unreachable)
    i32.const 0 i32.const 0))

(assert_return (invoke "f" (i32.const 3)) (i32.const 4) (i32.const 500) (i32.const 6))
(assert_return (invoke "f" (i32.const 101)) (i32.const 101) (i32.const 0) (i32.const 0))
