% try, unwind_protect, and the words of the errors that can be caught.
1;
function r = search(n)
  narginchk(1, 1);
  r = 0;
  unwind_protect
    for k = 1:3
      unwind_protect
        if k == n, r = k; return, end
        if k == 1, continue, end
        assert(n < 9 && ~isempty([n 1](2)));
      unwind_protect_cleanup
        printf('left %d\n', k);
      end_unwind_protect
    end
  unwind_protect_cleanup
    r += 10;
  end
end
function r = descend(n)
  v = 1:n;
  if n == 0, error('My:id', 'depth %d\n', n); end
  r = descend(n - 1) + v(1);
end

search(2), search(5)
try, search(9), catch e, disp(e.message), end
try, search(), catch e, disp(e.message), end
try, search(1, 2), catch, disp('too many'), end
try, descend(5), catch e, disp(e.message), disp(e.identifier), end_try_catch
try, try, error('a:b', 'inner'); catch e, rethrow(e); end, catch f, disp(f.identifier), end
try
  unwind_protect, error('first'); unwind_protect_cleanup, try, error('second'); end, end
catch e
  disp(e.message)
end
try, error('%s', ''); disp('an empty message is no error'), catch, end
x = 1:3;
for k = [1.0000001 123456.5 Inf NaN -1e7 1e7]
  try, x(k), catch e, disp(e.message), end
end
area = ones(2);
try, area(3, 1), catch e, disp(e.message), end
try, x(1:2)(3), catch e, disp(e.message), end
try, x + [1 2], catch e, disp(e.message), disp(e.identifier), end
try, [x; 1], catch e, disp(e.message), end
try, area(7) = 1; catch e, disp(e.message), end
try, if NaN, end, catch e, disp(e.message), end
try, chol([1 2; 2 1]), catch e, disp(e.message), end
try, factorial(-1), catch e, disp(e.message), end
for k = 1:0, never = 1; end
try, never, catch, disp('a loop with no trips assigns nothing'), end
e = 3
