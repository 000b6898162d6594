import async;

export struct Count { var n: int; }

export go(body: () => void): async.Task<void> { return async.Task<void>.spawn_local(body); }

export alone(body: () => void) { async.run_with(async.RuntimeOptions().workers(1), body); }

export join_all(tasks: Array<async.Task<void>>) {
    for (var task in tasks) { task.join(); }
}

export struct Loud {
    var name: String;

    construct(name: String) { this.name = name; }

    destruct { print(name); }
}
