1;
function r = down(n)
  r = down([n 1]);
end
disp("start")
down(1)
