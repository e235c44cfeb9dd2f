1;
a=[1 2;3 4];a(a>1),a([true false true]),a(false),a(true),a([]),a(zeros(1,0))
v=1:3;v([1;2]),v([1 2;2 1]),v(false),v(v>5),v([]),v(zeros(0,1)),s=5;s([1;1])
s(false(1,1)),a(false(2,2)),v(true(2,1)),s(1),s(1,1),s(:),a(:,end),a(end)
a(end,1),a([1;2]),a(1:2),a(true,:)
printf("%.17g ",linspace(0,1,7),linspace(.1,.7,6),linspace(-1,1,5),linspace(.1,.8,5),logspace(0,2,3),linspace(0,2*pi,9), linspace(3,3,3));
linspace(0,1,1), size(linspace(1,2)), zeros(-1,2),zeros([1 2]),zeros()
true(2),ones(2,1),NaN(1,2),reshape(1:6,[],2),reshape(1:4,[2 2]),diag([1 2;3 4])
diag([1 2;3 4],1),tril(ones(3),-1),flipud([1;2]),size(ones(2,3),2),[r,c]=size(1)
ndims(1)
a=1:4;a(:)=5,a([])=[],a([])=1,a(:)=[],b=[];b(:,1)=[1 2 3],b=[];b(2,:)=[1;2]
b=[];b(:,:)=[1 2],b=[];b(:)=1,b=zeros(0,3);b(end+1,:)=1:3,b=zeros(0,3);
b(2)=1,b=[];b(1,:)=[1 2],b=[];b(:,2)=5,b=[];b(1:2,:)=[1 2;3 4],b=zeros(3,0);
b(2)=1
