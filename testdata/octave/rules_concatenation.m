1;
size(sprintf("%d",[])),size(sprintf("")),size(num2str([])),size(['' ''])
size([zeros(1,0),zeros(1,0)]),size([zeros(1,0),[1;2]]),size([zeros(0,1),1])
size([zeros(1,0);zeros(0,1)]),size([zeros(1,0);zeros(1,0)]), size([[];zeros(0,3)])
x=["ab";"c"], x=["ab";""], size([1,zeros(1,0)]), size([zeros(1,0);1 2])
[true,false;true,true], [1;true], ['a' 66]
