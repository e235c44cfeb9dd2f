n = 2024; bits = '';
while n > 0
  bits = [char('0' + mod(n, 2)) bits];
  n = floor(n/2);
end
bits
ones_ = sum(bits == '1')
printf("%x %o %d %d\n", 2024, 2024, bitand(2024, 255), bitxor(bitshift(1, 10), 2024));
