1;
function m = middle(v)
  sorted = sort(v);
  m = sorted(numel(v)/2);
end
middle([4 1 3 2])
middle([4 1 3])
