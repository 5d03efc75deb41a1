# Completion for gpuwork in bash. The program says what may come next, so this never falls behind.
# shellcheck shell=bash
_gpuwork() {
  local current=${COMP_WORDS[COMP_CWORD]} words=() offered i
  COMPREPLY=()
  for ((i = 1; i < COMP_CWORD; i++)); do
    case ${COMP_WORDS[i]} in
      --)
        ((i + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$current")
        # Readline adds the slash after a folder only to what it takes for a file name.
        [[ $current == */* ]] && COMPREPLY=()
        return 0
        ;;
      # bash cuts --format=json into three words.
      =) ;;
      *) words+=("${COMP_WORDS[i]}") ;;
    esac
  done
  [[ $current == = ]] && current=
  offered=$("${COMP_WORDS[0]/#\~\//$HOME/}" --complete "${words[@]}" "$current" 2>/dev/null | cut -f 1)
  [[ -n $offered ]] || return 0
  compopt +o default 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$current")
}

complete -o default -F _gpuwork gpuwork
