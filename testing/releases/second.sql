update orders set status = 'paid', modified_at = '2024-05-04 10:00:00.25' where id = 2;
insert into events values (3, 'logout');
delete from products where code = 'c';
update prices set cents = 110 where code = 'a';
