#include "reports/readers/sqlite_file.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

namespace gpuwork {

std::optional<std::int64_t> SqliteRow::find(int column) const {
  const int type = sqlite3_column_type(statement_, column);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return std::nullopt;
  return sqlite3_column_int64(statement_, column);
}

std::int64_t SqliteRow::get(int column) const {
  const std::optional<std::int64_t> value = find(column);
  if (!value) fail(fmt::format("column {} is missing or not a number", sqlite3_column_name(statement_, column)));
  return *value;
}

std::string_view SqliteRow::text(int column) const {
  const void* letters = sqlite3_column_text(statement_, column);
  if (letters == nullptr) return {};
  return {static_cast<const char*>(letters), static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void SqliteRow::fail(std::string_view problem) const {
  input_.fail(fmt::format("table {}, row {}: {}", table_, number_, problem));
}

SqliteFile::SqliteFile(InputFile& input) : input_(input), database_(nullptr, sqlite3_close) {
  sqlite3* database = nullptr;
  const int status = sqlite3_open_v2(std::filesystem::absolute(input.plain_path()).c_str(), &database,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  if (status != SQLITE_OK) input.fail(sqlite3_errstr(status));
  // Views are left out, because a view can compute without end.
  query("sqlite_master", "SELECT name FROM sqlite_master WHERE type = 'table'",
        [&](const SqliteRow& row) { tables_.emplace(row.text(0)); });
}

void SqliteFile::each_row(std::string_view table, std::initializer_list<std::string_view> columns,
                          const std::function<void(const SqliteRow&)>& visit) const {
  if (!has(table)) return;
  std::set<std::string, std::less<>> present;
  query(table, fmt::format("PRAGMA table_info({})", table),
        [&](const SqliteRow& row) { present.emplace(row.text(1)); });
  std::string list;
  for (const std::string_view column : columns) {
    list += fmt::format("{}{}\"{}\"", list.empty() ? "" : ", ", present.contains(column) ? "" : "NULL AS ", column);
  }
  query(table, fmt::format("SELECT {} FROM {}", list, table), visit);
}

void SqliteFile::query(std::string_view table, const std::string& sql,
                       const std::function<void(const SqliteRow&)>& visit) const {
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  SqliteRow row(input_, table, prepared);
  if (status == SQLITE_OK) {
    for (; (status = sqlite3_step(prepared)) == SQLITE_ROW; ++row.number_) visit(row);
  }
  if (status != SQLITE_DONE) row.fail(sqlite3_errmsg(database_.get()));
}

}  // namespace gpuwork
