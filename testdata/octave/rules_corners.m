% Rows of a literal are padded only if it holds nothing but strings.
1;
function x = either(flag)
  x = 66;
  if flag
    x = 'B';
  end
end
disp([['a' 66]; 'cde'])
disp(['a' either(true); 'cde'])
disp(['a' either(false); 'cd'])
printf('%d ', size(['a'; char(zeros(1, 0)); 'cd']), size([char(zeros(2, 0)); '']), size(['a'; char(zeros(0, 3))]));

% Corners of built-in functions.
conj(eye(2))
printf('%g ', cumtrapz(-1, [1 2 3]), cumtrapz(Inf, [1 2]), trace(-0), union(-0, 0), unique([0 -0]));
dec2hex([3 1 2])
dec2hex([3 17])
arrayfun(@(x) x, [])

% A large literal is data, which a store must not change.
for k = 1:2
  table = [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 -33
           -0 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 0.5];
  printf('%g ', size(table), table(:, [1 end]));
  table(1) = 7;
  table(end + 1, :) = 1;
end

% Every way out passes through each cleanup once.
function r = leave(how)
  r = [];
  for k = 1:2
    unwind_protect
      unwind_protect
        if how == 1, break, elseif how == 2, continue, elseif how == 3, return, elseif how == 4, error('out %d', k); end
        r(end + 1) = 1;
      unwind_protect_cleanup
        unwind_protect
          r(end + 1) = 2;
        unwind_protect_cleanup
          printf('<%d>', numel(r));
        end
      end
      r(end + 1) = 3;
    unwind_protect_cleanup
      r(end + 1) = 4;
    end
  end
end
for how = 0:4
  try
    disp(leave(how))
  catch err
    disp(err.message)
  end
end

% A handle may be found only by calling another.
function f = first(), f = @second; end
function f = second(), f = @third; end
function f = third(), f = @() @first; end
f = @first;
for k = 1:6
  f = f();
  disp(func2str(f))
end
disp(size(zeros(-Inf, 1)))
