balance = 20000; rate = 0.05/12; months = 12;
payment = balance*rate / (1 - (1 + rate)^-months)
fprintf('%-6s|%10s|%12s\n', 'Month', 'Interest', 'Balance');
fprintf('%s\n', repmat('-', 1, 30));
for m = 1:months
    interest = balance*rate;
    balance = balance + interest - payment;
    if mod(m, 3) ~= 0, continue; end
    fprintf('%-6d|%10.2f|%12.2f\n', m, interest, abs(balance));
end
