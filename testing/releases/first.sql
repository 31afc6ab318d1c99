pragma page_size = 4096;

create table orders (id integer primary key, status text, total decimal(10,2), modified_at timestamp);
insert into orders values
  (1, 'paid', 10.50, '2024-05-01 10:00:00'),
  (2, 'open', 20.00, '2024-05-02 10:00:00'),
  (3, 'año', null, '2024-05-03 10:00:00');

create table events (id integer primary key, kind text);
insert into events values (1, 'login'), (2, 'search');

create table products (code text primary key, weight real, sold boolean, since date);
insert into products values
  ('a', 0.1, 1, '2024-02-29'),
  ('b', 2.5, 0, '2024-03-01'),
  ('c', null, null, null);

create table prices (code text primary key, cents integer);
insert into prices values ('a', 100), ('b', 200);

create table movements (id integer primary key, modified_at timestamp, note text);
with recursive days (day) as (select 1 union all select day + 1 from days where day < 10)
insert into movements select day, datetime('2024-01-01', day || ' days'), 'moved' from days;
update movements set note = hex(zeroblob(6000)) where id = 8;
