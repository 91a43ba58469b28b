interface Store<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** Calls `make` once for each key, and keeps all that it gives. For keys that are few. */
export function memoised<Key, Value>(
  make: (key: Key) => Value,
  known: Store<Key, Value> = new Map(),
): (key: Key) => Value {
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = make(key);
      known.set(key, value);
    }
    return value;
  };
}

/** Keeps each value only as long as its key lives. The key must not be changed. */
export function memoisedWeakly<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  return memoised(make, new WeakMap());
}
