-- Grain: no rows. It undoes refuse_policies.sql and keeps the transaction's snapshot.
rollback to savepoint policies
