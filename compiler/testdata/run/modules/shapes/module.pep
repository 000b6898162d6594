export * from "square";
