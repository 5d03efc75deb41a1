#compdef gpuwork
# Completion for gpuwork in zsh. The program says what may come next, so this never falls behind.
local -a before=("${(@Q)words[2,CURRENT-1]}") offered
local -i dashes=${before[(ie)--]}

if (( dashes <= $#before )); then
  shift $(( dashes + 1 )) words
  (( CURRENT -= dashes + 1 ))
  _normal
  return
fi

compset -P 1 '--*=' && before+=("${IPREFIX%=}")
offered=(${(f)"$(${(Q)~words[1]} --complete "${before[@]}" "$PREFIX" 2>/dev/null)"})
if (( $#offered )); then
  offered=("${(@)offered/$'\t'/:}")
  _describe 'gpuwork argument' offered
else
  _files
fi
