<?xml version="1.0" encoding="UTF-8"?>
<!-- C-CDA 1.1 and 2.1 to canonical XML. docs/ccda.md says what maps to what. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="urn:kddsem:records"
    xmlns:h="urn:hl7-org:v3" xmlns:sdtc="urn:hl7-org:sdtc" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xmlns:k="urn:kddsem:mapping" xmlns:m="urn:kddsem:mapping:helpers" xmlns:func="http://exslt.org/functions"
    xmlns:re="http://exslt.org/regular-expressions" xmlns:set="http://exslt.org/sets"
    extension-element-prefixes="func" exclude-result-prefixes="h sdtc xsi k m re set">

  <xsl:include href="common/values.xsl"/>
  <xsl:include href="common/personal.xsl"/>
  <xsl:include href="ccda/datatypes.xsl"/>
  <xsl:include href="ccda/context.xsl"/>
  <xsl:include href="ccda/patient.xsl"/>
  <xsl:include href="ccda/entries.xsl"/>
  <xsl:include href="ccda/observations.xsl"/>

  <k:account fate="withheld" paths="*/addr */addr/* */telecom/* */patient/name */patient/name/* *Person/name
      *Person/name/* */subject/name */subject/name/* */informationRecipient/name */informationRecipient/name/*
      */name/given */name/family */name/prefix */name/suffix */birthplace/*"/>
  <k:account fate="narrative" paths="*/section/text */section/text/* */section/title /ClinicalDocument/title
      */nonXMLBody/text */reference/@value */originalText"/>
  <k:account fate="structural" paths="*/templateId/* */typeId/* */realmCode/* */@classCode */@moodCode */@typeCode
      */@determinerCode */@contextControlCode */@contextConductionInd */@inversionInd */@type */@schemaLocation */@ID
      */@codeSystemName */@codeSystemVersion */@valueSet */@valueSetVersion */@assigningAuthorityName */@mediaType
      */@representation */@operator */@nullFlavor */section/code/* */section/id/* */sequenceNumber/*
      /ClinicalDocument/id/* /ClinicalDocument/setId/* /ClinicalDocument/code/* /ClinicalDocument/languageCode/*"/>

  <xsl:template match="/">
    <records><xsl:apply-templates select="h:ClinicalDocument"/></records>
  </xsl:template>

  <xsl:template match="h:ClinicalDocument">
    <xsl:variable name="roles" select="h:recordTarget/h:patientRole"/>
    <bundle>
      <xsl:choose>
        <xsl:when test="$roles and not($roles[position() > 1][not(m:same-person(., $roles[1]))])">
          <register issued="{k:take(h:effectiveTime/@value)}" edition="{k:take(h:versionNumber/@value)}">
            <xsl:call-template name="patient"><xsl:with-param name="roles" select="$roles"/></xsl:call-template>
            <xsl:call-template name="body"/>
          </register>
        </xsl:when>
        <!-- An entry does not say which of several people it is about, so it goes to none of them. -->
        <xsl:otherwise>
          <xsl:for-each select="$roles">
            <register>
              <xsl:call-template name="patient"><xsl:with-param name="roles" select="."/></xsl:call-template>
            </register>
          </xsl:for-each>
          <xsl:call-template name="body"/>
        </xsl:otherwise>
      </xsl:choose>
    </bundle>
  </xsl:template>

  <xsl:template name="body">
    <xsl:apply-templates select="h:componentOf/h:encompassingEncounter"/>
    <xsl:apply-templates select="h:component/h:structuredBody/h:component/h:section"/>
  </xsl:template>

  <xsl:template match="h:section">
    <xsl:choose>
      <!-- Payers and the DICOM catalogue use clinical statements for what is not clinical. -->
      <xsl:when test="h:code/@code = '48768-6' or h:code/@code = '121181'">
        <xsl:apply-templates select="h:entry/*" mode="quantities"/>
      </xsl:when>
      <xsl:otherwise><xsl:apply-templates select="h:entry/*"/></xsl:otherwise>
    </xsl:choose>
    <xsl:apply-templates select="h:component/h:section"/>
  </xsl:template>

  <xsl:template match="*" priority="-1"/>
</xsl:stylesheet>
