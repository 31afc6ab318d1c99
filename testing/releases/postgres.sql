create table invoices (id uuid primary key, total numeric(12,2), tags text[], modified_at timestamptz);
insert into invoices values
  ('00000000-0000-0000-0000-000000000001', 10.50, '{a}', '2024-05-01 10:00:00+00'),
  ('00000000-0000-0000-0000-000000000002', 20.00, '{}', '2024-05-02 10:00:00+00'),
  ('00000000-0000-0000-0000-000000000003', null, null, '2024-05-03 10:00:00.25+00');
