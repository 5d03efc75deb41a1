# Completion for gpuwork. It reads the program's own --help, so it never falls behind.
# shellcheck shell=bash
_gpuwork_words() {
  local program=$1 command=$2 previous=$3 current=$4
  if [[ -z $command ]]; then
    "$program" --help | sed -En '/^(Subcommands|SUBCOMMANDS):/,/^$/s/^ +([a-z]+)  .*/\1/p'
  elif [[ $current == -* ]]; then
    "$program" "$command" --help | sed -En 's/^ +(-.,)? *(--[a-z-]+).*/\2/p'
  elif [[ $previous == --* ]]; then
    "$program" "$command" --help | sed -En "s/^ +(-.,)? *$previous [^{ ]*\{([^}]*)\}.*/\2/p" | tr , '\n'
  fi
}

_gpuwork_complete() {
  local current=${COMP_WORDS[COMP_CWORD]} command='' word
  COMPREPLY=()
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]] && return
  while IFS= read -r word; do
    [[ $word == "$current"* ]] && COMPREPLY+=("$word")
  done < <(_gpuwork_words "${COMP_WORDS[0]}" "$command" "${COMP_WORDS[COMP_CWORD - 1]}" "$current" 2>/dev/null)
  return 0
}

complete -o default -F _gpuwork_complete gpuwork
