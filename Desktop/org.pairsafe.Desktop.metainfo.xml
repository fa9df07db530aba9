<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.pairsafe.Desktop</id>
  <name>pairsafe</name>
  <summary>A safe that opens only while two people are together</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      pairsafe keeps photos, videos and documents for two people. Each computer holds half of the key and an encrypted
      copy of everything. Two seconds after they part, the safe locks. There is no server and no account.
    </p>
  </description>
  <launchable type="desktop-id">org.pairsafe.Desktop.desktop</launchable>
  <provides><binary>pairsafe-desktop</binary></provides>
  <translation type="gettext">pairsafe-desktop</translation>
  <content_rating type="oars-1.1"/>
</component>
