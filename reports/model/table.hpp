// Generic operations on the timeline's tables and lists.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "reports/base/lists.hpp"
#include "reports/model/types.hpp"

namespace gpuwork {

/// Keeps the given rows of a table, in the given order. Returns each old row's new position, or kNone.
template <class Table>
std::vector<Index> select_rows(Table& table, std::span<const Index> rows) {
  std::vector<Index> moved_to(table.size(), kNone);
  for (std::size_t i = 0; i < rows.size(); ++i) moved_to[rows[i]] = static_cast<Index>(i);
  Table::columns(table, [&](std::string_view, auto& column) {
    column = transformed(rows, [&](Index row) { return column[row]; });
  });
  return moved_to;
}

template <class Table, class Keep>
std::vector<Index> keep_rows_if(Table& table, const Keep& keep) {
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(table); ++row) {
    if (keep(row)) rows.push_back(row);
  }
  return select_rows(table, rows);
}

/// Points a column of positions at where its targets went.
inline void repoint(std::vector<Index>& column, std::span<const Index> moved_to) {
  for (Index& target : column) {
    if (target != kNone) target = moved_to[target];
  }
}

/// Stores each distinct value once in a list, which must outlive the interner and grow only through it.
template <class Value>
class Interner {
 public:
  explicit Interner(std::vector<Value>& list) : list_(&list) {
    for (std::size_t i = 0; i < list.size(); ++i) positions_.emplace(list[i], static_cast<Index>(i));
  }

  template <class Key = Value>
  Index operator()(const Key& key) {
    if (const auto found = positions_.find(key); found != positions_.end()) return found->second;
    const auto position = static_cast<Index>(list_->size());
    positions_.emplace(list_->emplace_back(key), position);
    return position;
  }

 private:
  std::vector<Value>* list_;
  std::map<Value, Index, std::less<>> positions_;
};

}  // namespace gpuwork
