#compdef gpuwork
# Hands over to the completion for bash, which is installed beside this file.
autoload -Uz bashcompinit && bashcompinit
source ${functions_source[_gpuwork]:A:h:h:h}/bash-completion/completions/gpuwork
_bash_complete -o default -F _gpuwork_complete
