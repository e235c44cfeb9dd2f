package host_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/sinter/sinter/host"
)

// onEachEngine instantiates text in a new store of each engine, with the imports that link makes.
func onEachEngine(t *testing.T, text string, link func(*host.Store) map[string]host.Extern, test func(*testing.T, *host.Store, *host.Instance)) {
	for name, options := range map[string][]host.StoreOption{"default": nil, "interpreted": {host.Interpreted()}} {
		t.Run(name, func(t *testing.T) {
			module, err := host.Compile(t.Context(), []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			store := host.NewStore(options...)
			defer store.Close()
			inst, err := store.Instantiate(t.Context(), module, host.Imports{"env": link(store)})
			if err != nil {
				t.Fatal(err)
			}
			test(t, store, inst)
		})
	}
}

const throwing = `
	(import "env" "tag" (tag $tag (param i32)))
	(import "env" "go" (func $go (param i32)))
	(export "tag" (tag $tag))
	(tag $box (export "box") (param exnref))
	(func $throw (export "throw") (param i32) (throw $tag (local.get 0)))
	(func $catch (export "catch") (param i32) (result i32)
		(block $h (result i32) (try_table (catch $tag $h) (call $go (local.get 0))) (i32.const -1)))
	(func $boxed (export "boxed") (param i32) (result exnref)
		(block $h (result exnref)
			(try_table (catch_all_ref $h)
				(throw $box (block $inner (result exnref) (try_table (catch_all_ref $inner) (call $throw (local.get 0))) (unreachable))))
			(unreachable)))
	(func (export "rethrow") (param exnref) (throw_ref (local.get 0)))
	(func (export "churn") (param i32)
		(loop $again
			(drop (call $catch (i32.const 0)))
			(br_if $again (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))`

var errPlain = errors.New("plain")

// linkThrowing makes "go" throw 10, let a guest's exception pass, fail or trap, by its argument.
func linkThrowing(store *host.Store) map[string]host.Extern {
	tag, _ := store.NewTag(host.TagType{Params: []host.ValueType{host.I32}})
	return map[string]host.Extern{"tag": tag, "go": host.Wrap(func(c *host.Caller, how int32) (_ host.Void, err error) {
		switch how {
		case 0:
			err, _ = tag.NewException(10)
		case 1:
			_, err = c.Instance().Call(c.Context(), "throw", 11)
		case 2:
			err = errPlain
		case 3:
			_, err = c.Instance().Call(c.Context(), "rethrow", nil)
		}
		return host.Void{}, err
	})}
}

func TestExceptionsCrossGo(t *testing.T) {
	onEachEngine(t, throwing, linkThrowing, func(t *testing.T, _ *host.Store, inst *host.Instance) {
		for how, want := range []string{"[10] <nil>", "[11] <nil>", "[] plain", "[] trap: null exception reference", "[-1] <nil>"} {
			results, err := inst.Call(t.Context(), "catch", how)
			if got := fmt.Sprint(results, " ", err); !strings.HasPrefix(got, want) {
				t.Errorf("case %d: got %s, want %s", how, got, want)
			}
		}
		_, err := inst.Call(t.Context(), "throw", 7)
		e, ok := errors.AsType[*host.Exception](err)
		if !ok || e.Tag() != inst.Tag("tag") || e.Payload()[0] != int32(7) || e.Error() != "uncaught exception (i32 7)" {
			t.Errorf("got %v", err)
		}
		if err := inst.Func("rethrow").CallStack(t.Context(), []uint64{8}); err == nil || !strings.Contains(err.Error(), "not a live exception") {
			t.Errorf("a made-up exception gives %v", err)
		}
	})
}

func TestExceptionsFromGoMeetModulesWithoutTags(t *testing.T) {
	onEngines(t, func(e engine) {
		s := e.store()
		tag := must(s.NewTag(host.TagType{}))
		imports := externs{"go": action(func(*host.Caller) error { return must(tag.NewException()) })}
		plain := e.instantiate(s, `(import "env" "go" (func $go)) (func (export "go") call $go)`, imports)
		if _, ok := errors.AsType[*host.Exception](e.try(plain, "go")); !ok {
			e.Error("the exception did not come out of a store that cannot catch")
		}
		catcher := e.instantiate(s, `(import "env" "go" (func $go))
			(func (export "catch") (result i32) (block (try_table (catch_all 0) call $go) (return (i32.const 0))) (i32.const 1))`, plain.Exports())
		e.equal(e.call(catcher, "catch"), int32(1))
	})
}

func TestExceptionsAreFreed(t *testing.T) {
	onEachEngine(t, throwing, linkThrowing, func(t *testing.T, _ *host.Store, inst *host.Instance) {
		kept, err := inst.Call(t.Context(), "boxed", 5)
		if err != nil {
			t.Fatal(err)
		}
		heap := func() int64 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return int64(stats.HeapAlloc)
		}
		before := heap()
		if _, err := inst.Call(t.Context(), "churn", 100_000); err != nil {
			t.Fatal(err)
		}
		if grown := heap() - before; grown > 4<<20 {
			t.Errorf("the heap grew by %d bytes", grown)
		}
		// What only Go held is still whole.
		_, err = inst.Call(t.Context(), "rethrow", kept[0])
		if err != kept[0] || kept[0].(*host.Exception).Payload()[0].(*host.Exception).Payload()[0] != int32(5) {
			t.Errorf("got %v", err)
		}
	})
}

func TestTypedReferencesAreChecked(t *testing.T) {
	const text = `
		(type $t (func (result i32)))
		(import "env" "pick" (func $pick (result (ref $t))))
		(func $right (export "right") (type $t) (i32.const 3))
		(func (export "wrong") (result i64) (i64.const 0))
		(global (export "global") (mut (ref $t)) (ref.func $right))
		(table (export "table") 1 (ref $t) (ref.func $right))
		(func (export "call") (param (ref $t)) (result i32) (call_ref $t (local.get 0)))
		(func (export "picked") (result i32) (call_ref $t (call $pick)))`
	typed := host.RefTo(host.FuncType{Results: []host.ValueType{host.I32}}).NonNull()
	var picked *host.Func
	link := func(store *host.Store) map[string]host.Extern {
		return map[string]host.Extern{"pick": host.NewFunc(host.FuncType{Results: []host.ValueType{typed}}, func(_ *host.Caller, stack []uint64) (err error) {
			stack[0], err = store.FuncToSlot(picked)
			return err
		})}
	}
	onEachEngine(t, text, link, func(t *testing.T, store *host.Store, inst *host.Instance) {
		if got := inst.Global("global").Type().Type; got != typed || got.Base() != host.FuncRef {
			t.Errorf("the global holds %v, want %v", got, typed)
		}
		for _, name := range []string{"right", "wrong", "null"} {
			picked = inst.Func(name)
			slot, _ := store.FuncToSlot(picked)
			failure := func(_ any, err error) error { return err }
			for way, err := range map[string]error{
				"argument": failure(inst.Call(t.Context(), "call", picked)),
				"slot":     inst.Func("call").CallStack(t.Context(), []uint64{slot}),
				"result":   failure(inst.Call(t.Context(), "picked")),
				"global":   inst.Global("global").Set(picked),
				"table":    inst.Table("table").Set(0, picked),
				"growth":   failure(inst.Table("table").Grow(1, picked)),
			} {
				if _, trapped := errors.AsType[*host.Trap](err); trapped || (err == nil) != (name == "right") {
					t.Errorf("%s as a %s gives %v", name, way, err)
				}
			}
		}
	})
}

// A Go function has another context than its caller, and after a tail call no frame is left to restore that.
func TestGoThrowsThroughTailCalls(t *testing.T) {
	const text = throwing + `
		(type $one (func (param i32)))
		(table funcref (elem $go $direct $wide_first))
		(global $own (mut i32) (i32.const 100))
		(func $direct (param i32) (return_call $go (local.get 0)))
		(func $wide (param i32 i64 i64 i64 i64 i64 i64 i64) (return_call_ref $one (local.get 0) (ref.func $go)))
		(type $wide (func (param i32 i64 i64 i64 i64 i64 i64 i64)))
		(table $far funcref (elem $wide))
		(func $wide_first (param i32)
			(return_call_indirect $far (type $wide) (local.get 0) (i64.const 1) (i64.const 2) (i64.const 3)
				(i64.const 4) (i64.const 5) (i64.const 6) (i64.const 7) (i32.shr_u (local.get 0) (i32.const 8))))
		(func (export "through") (param $way i32) (param $how i32) (result i32)
			(global.set $own (i32.const 100))
			(block $h (result i32) (try_table (catch $tag $h) (call_indirect (type $one) (local.get $how) (local.get $way))) (i32.const -1))
			(i32.add (global.get $own)))`
	onEachEngine(t, text, linkThrowing, func(t *testing.T, _ *host.Store, inst *host.Instance) {
		for way := range 3 {
			for how, want := range map[int]string{0: "[110] <nil>", 1: "[111] <nil>", 2: "[] plain", 4: "[99] <nil>"} {
				if results, err := inst.Call(t.Context(), "through", way, how); fmt.Sprint(results, " ", err) != want {
					t.Errorf("way %d, how %d: got %v, %v; want %s", way, how, results, err, want)
				}
			}
		}
	})
}
