@echo off
rem The command line on Windows. Blender's own Python serves where no other is installed.
setlocal
set "PYTHON=python"
where /q py && set "PYTHON=py"
for /d %%B in ("%ProgramFiles%\Blender Foundation\Blender*") do for /d %%V in ("%%B\*") do (
    if exist "%%V\python\bin\python.exe" set "PYTHON=%%V\python\bin\python.exe"
)
"%PYTHON%" "%~dp0octaview" %*
exit /b %ERRORLEVEL%
