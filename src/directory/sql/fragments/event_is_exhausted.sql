-- The attempt that is starting is the event's last, because it has had both its attempts and its time.
attempts + 1 >= :least_attempts AND :now - trying_since >= :trying_time
