<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-webtools-recording">
    <comment>WebTools recording</comment>
    <sub-class-of type="application/zip"/>
    <icon name="webtools"/>
    <glob pattern="*.webtools"/>
  </mime-type>
</mime-info>
