1;
function r=f(a,b), if nargin<2, b=10; end; r=a+b; end; f(1),f(1,2),f([1 2])
f("a"),f(true,true),f(1.5,[1;2]),f([1 2],[1;2]),f(-1),f(2^40),f(1,"ab")
f([true false]),f(1,2.5),f(true,1), f(.5,.5)
