1;
function [root, steps] = bisect(f, lo, hi, tol)
  if nargin < 4
    tol = 1e-6;
  end
  if sign(f(lo)) == sign(f(hi))
    error('bisect: no sign change on [%g, %g]', lo, hi);
  end
  steps = 0;
  while hi - lo > tol
    mid = (lo + hi) / 2;
    if f(lo) * f(mid) <= 0
      hi = mid;
    else
      lo = mid;
    end
    steps += 1;
  end
  root = (lo + hi) / 2;
end
[r, n] = bisect(@cos, 0, 2)
bisect(@(x) exp(-x) - x, 0, 1, 1e-10)
bisect(@exp, 0, 1)
