import "marks";

[Attribute] export struct Column { const title: String; }

export header<T>(): String {
    var titles = Array<String>();
    static (titles) {
        for (var field in reflect.properties<T>()) {
            if (!field.has_attribute<Hidden>()) { titles.append(field.attribute<Column>().title); }
        }
    }
    return ",".join(titles);
}
