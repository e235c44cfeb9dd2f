1;
function at = search(v, key)
  lo = 1; hi = length(v); at = -1;
  while lo <= hi
    mid = floor((lo + hi)/2);
    if v(mid) == key, at = mid; return
    elseif v(mid) < key, lo = mid + 1;
    else, hi = mid - 1;
    end
  end
end
squares = (1:40).^2;
arrayfun(@(k) search(squares, k), [1 625 626 1600])
