(module
  (tag $t (param i32))
  (func $start (export "_start") (throw $t (i32.const 3)))
  (func (export "caught") (result exnref)
    (try_table (catch_all_ref 0) (call $start))
    (ref.null exn)))
