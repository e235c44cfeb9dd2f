1;
function s = qsort(v)
  if numel(v) <= 1
    s = v;
    return;
  end
  pivot = v(1); rest = v(2:end);
  s = [qsort(rest(rest < pivot)), pivot, qsort(rest(rest >= pivot))];
end
qsort([3.5 -1 4 1 -5 9 2.25 6])
