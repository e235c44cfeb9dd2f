1;
function r = area(), r = 2; end
area
area = area * 3;
area
sum = sum([1 2]);
sum
