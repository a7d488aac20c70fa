def find_user(cursor, name):
    cursor.execute("SELECT id FROM users WHERE name = ?", (name,))
    return cursor.fetchone()


def discount(rule, cart):
    return eval(rule, {"cart": cart})
