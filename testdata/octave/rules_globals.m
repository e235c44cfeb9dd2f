% Global and persistent variables, clearing, and commands.
1;
function record(x)
  global trail
  trail(end + 1) = x;
end
function r = apply(x)
  global rule scale
  r = scale * rule(x);
end
function r = fib(n)
  persistent known = [1 1];
  if n > numel(known), known(n) = fib(n - 1) + fib(n - 2); end
  r = known(n);
end
function r = replace()
  global trail
  trail = 5;
  r = 1;
end

global trail rule scale = 2
trail
for k = 1:3, record(k ^ 2); end
before = trail;
trail(2) = 0;
before, trail
try, trail(0) = 1; end
trail
trail(replace()) = 9
rule = @(x) x + 1;
frozen = @() scale;
scale *= 10;
apply(3), frozen(), fib(30)
for k = 1:2, t = k; clear t, disp(exist('t', 'var')), end
exist('OCTAVE_VERSION', 'builtin')
disp -5, disp 'two words', pi -1
display(scale), display(scale + 1)
