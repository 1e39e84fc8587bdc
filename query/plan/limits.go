package plan

// MaxColumns bounds a query's virtual columns, and the columns of a grouped
// result. Each costs every core a few buffers before any row is read.
const MaxColumns = 4096
